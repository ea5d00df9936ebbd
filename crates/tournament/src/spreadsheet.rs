//! CSV that a spreadsheet opens as it is meant.

/// A cell that stays text: a spreadsheet would run one that starts like a formula.
pub fn text(content: &str) -> String {
    let is_formula =
        content.trim_start().starts_with(['=', '+', '-', '@']) || content.starts_with(['\t', '\r']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, content.replace('"', "\"\""))
}

/// A number, or an empty cell.
pub fn figure(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

pub fn yes_or_no(holds: bool) -> String {
    if holds { "yes" } else { "no" }.to_owned()
}

pub struct Sheet(String);

impl Sheet {
    pub fn new(headings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        // Without the byte-order mark, Excel misreads names that are not ASCII.
        let mut this = Self("\u{feff}".to_owned());
        this.add_row(headings.into_iter().map(Into::into));
        this
    }

    /// Any cell with a user's words in it must come from [`text`].
    pub fn add_row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0 += &(cells.into_iter().collect::<Vec<_>>().join(",") + "\r\n");
    }

    pub fn into_csv(self) -> String {
        self.0
    }
}
