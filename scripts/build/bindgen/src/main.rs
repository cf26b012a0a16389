//! `tensorprep-bindgen INPUT FOLDER NAME` is `wasm-bindgen INPUT --target web --out-dir FOLDER --out-name NAME`.
//! After those, `--restartable` adds a function that replaces the instance with a new one.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, folder, name, flags @ ..] = &*std::env::args().collect::<Vec<_>>() else {
        return Err("usage: tensorprep-bindgen INPUT FOLDER NAME [--restartable]".into());
    };
    let mut bindgen = Bindgen::new();
    // With a default module path in the glue, bundlers would emit a second copy of the wasm.
    bindgen.web(true)?.omit_default_module_path(true).typescript(true);
    bindgen.reset_state_function(flags == ["--restartable"]);
    Ok(bindgen.input_path(input).out_name(name).generate(folder)?)
}
