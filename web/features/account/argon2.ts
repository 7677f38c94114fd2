// Loaded on demand. Importing the package itself that way would bring all its other hashes along.
export { argon2id } from 'hash-wasm';
