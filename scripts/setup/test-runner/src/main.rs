//! Runs Rust's tests in a browser. `.cargo/config.toml` names it as the runner for wasm32.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(wasm_bindgen_cli::wasm_bindgen_test_runner::run_cli_with_args(std::env::args_os())?)
}
