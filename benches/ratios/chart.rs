//! The ratios as a bar chart, on a logarithmic axis.

use crate::table::Row;

const LEFT: f64 = 150.0;
const TOP: f64 = 56.0;
const ROW: f64 = 26.0;
const WIDTH: f64 = 760.0;
const SERIES: [(&str, &str); 2] = [("our components", "#1f6fb2"), ("drop-in", "#e08a1e")];

fn x(ratio: f64) -> f64 {
    LEFT + (ratio / 0.5).log10().max(0.0) * 170.0
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{words}</text>"#)
}

fn rectangle(x: f64, y: f64, width: f64, height: f64, colour: &str) -> String {
    format!(
        r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" fill="{colour}"/>"#
    )
}

pub fn draw(rows: &[Row]) -> String {
    let bottom = TOP + rows.len() as f64 * ROW;
    let height = bottom + 12.0;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="11">"#
        ),
        rectangle(0.0, 0.0, WIDTH, height, "white"),
        text(LEFT, 20.0, "start", "Times faster than Bevy's propagation"),
    ];
    for ((name, colour), left) in SERIES.into_iter().zip([480.0, 610.0]) {
        parts.extend([
            rectangle(left, 11.0, 10.0, 10.0, colour),
            text(left + 14.0, 20.0, "start", name),
        ]);
    }
    for mark in [1.0, 3.0, 10.0, 30.0, 100.0, 300.0] {
        parts.push(rectangle(x(mark), TOP - 6.0, 1.0, bottom - TOP + 6.0, "#ccc"));
        parts.push(text(x(mark), TOP - 12.0, "middle", &format!("{mark}x")));
    }
    for (position, row) in rows.iter().enumerate() {
        let top = TOP + position as f64 * ROW;
        parts.push(text(LEFT - 8.0, top + 14.0, "end", row.scene.name));
        for (((_, colour), &ratio), y) in SERIES.into_iter().zip(&row.ratios).zip([top, top + 11.0])
        {
            parts.push(rectangle(LEFT, y, x(ratio) - LEFT, 10.0, colour));
            parts.push(text(x(ratio) + 4.0, y + 9.0, "start", &format!("{ratio:.1}")));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}
