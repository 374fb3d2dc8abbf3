//! Arguments, output and an exit code, for wasm in Node.js.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["process", "stdout"])]
    fn write(text: &str);
    #[wasm_bindgen(js_namespace = ["process", "argv"], js_name = slice)]
    fn arguments_from(first: u32) -> Vec<String>;
    #[wasm_bindgen(js_namespace = process)]
    fn exit(code: u8);
}

/// Returns the arguments.
pub fn start() -> Vec<String> {
    std::panic::set_hook(Box::new(|panic| crate::say!("{panic}")));
    arguments_from(1)
}

/// What [`say!`](crate::say) calls.
pub fn write_line(text: &str) {
    write(&format!("{text}\n"));
}

pub fn fail() {
    exit(1);
}
