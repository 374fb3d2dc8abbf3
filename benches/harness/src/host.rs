//! Arguments, output and an exit code.

/// Returns the arguments.
pub fn start() -> Vec<String> {
    std::env::args().collect()
}

/// What [`say!`](crate::say) calls.
pub fn write_line(text: &str) {
    println!("{text}");
}

pub fn fail() {
    std::process::exit(1);
}
