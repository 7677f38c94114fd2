#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sotto_fuzz::turn_framing(bytes);
});
