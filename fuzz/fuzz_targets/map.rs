#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| skirmish::fuzzing::map(input));
