//! What wasm lacks in Node.js: arguments, output and an exit code.

use std::error::Error;

use clap::Parser;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["process", "stdout"])]
    pub fn write(text: &str);
    #[wasm_bindgen(js_namespace = ["process", "argv"], js_name = slice)]
    fn arguments_from(first: u32) -> Vec<String>;
    #[wasm_bindgen(js_namespace = process)]
    fn exit(code: u8);
}

macro_rules! print {
    ($($text:tt)*) => { $crate::node::write(&format!($($text)*)) };
}

macro_rules! println {
    () => { print!("\n") };
    ($($text:tt)*) => { print!("{}\n", format_args!($($text)*)) };
}

/// Runs `program` with the arguments of Node.js.
pub fn run<A: Parser>(program: fn(&A) -> Result<(), Box<dyn Error>>) {
    std::panic::set_hook(Box::new(|panic| println!("{panic}")));
    let arguments = A::try_parse_from(arguments_from(1)).map_err(Box::from);
    if let Err(error) = arguments.and_then(|arguments| program(&arguments)) {
        println!("{error}");
        exit(1);
    }
}
