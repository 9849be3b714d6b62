fn main() -> std::process::ExitCode {
    cargo_ctxcov::main()
}
