fn main() {
    // The targets are test code of the addon, as are the simulation and the vectors that they use.
    println!("cargo::rustc-cfg=test");
    println!("cargo::rerun-if-changed=build.rs");
}
