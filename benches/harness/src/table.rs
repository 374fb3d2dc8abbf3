//! Markdown tables, in which a figure that misses its target has a `!`.

/// A ratio, marked if it misses its target.
pub fn judged(ratio: f64, target: f64) -> String {
    let digits = if ratio < 2.0 { 2 } else { usize::from(ratio < 100.0) };
    format!("{ratio:.digits$}x{}", if ratio < target { " !" } else { "" })
}

/// A figure, marked if it is over its limit.
pub fn limited(figure: f64, digits: usize, limit: f64) -> String {
    format!("{figure:.digits$}{}", if figure > limit { " !" } else { "" })
}

/// Prints a line of a Markdown table.
pub fn line(cells: impl IntoIterator<Item = impl AsRef<str>>) {
    let cell = |(position, cell): (usize, &str)| match position {
        0 => format!("| {cell:<18} |"),
        _ => format!(" {cell:>8} |"),
    };
    crate::say!(
        "{}",
        String::from_iter(cells.into_iter().enumerate().map(|(at, it)| cell((at, it.as_ref()))))
    );
}

/// Starts a table.
pub fn heading(titles: &[&str]) {
    line(titles);
    line((0..titles.len()).map(|position| if position == 0 { "---" } else { "---:" }));
}
