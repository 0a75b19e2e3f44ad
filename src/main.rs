//! The `skirmish` program.

/// A simulation holds more small values at once than the C library's quick lists have room for.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    skirmish::main()
}
