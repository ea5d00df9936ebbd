//! `description.md`: Markdown, after optional `key: value` lines between two lines of `---`.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, Default)]
pub struct Description {
    fields: Vec<(String, String)>,
    markdown: String,
}

impl Description {
    pub fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let (header, markdown) =
            text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).unwrap_or(("", &text));
        let fields = header.lines().filter_map(|line| line.split_once(':'));
        Self {
            fields: fields.map(|(key, value)| (key.trim().to_lowercase(), value.trim().to_owned())).collect(),
            markdown: markdown.trim().to_owned(),
        }
    }

    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|(other, value)| other == key && !value.is_empty()).map(|(_, value)| &**value)
    }

    /// HTML in which the author's own markup stays text, and links lead only to the web.
    pub fn html(&self) -> String {
        let mut is_link_kept = false;
        let events =
            Parser::new_ext(&self.markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
                Event::Html(markup) | Event::InlineHtml(markup) => Some(Event::Text(markup)),
                Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
                Event::Start(Tag::Link { ref dest_url, .. }) => {
                    is_link_kept = dest_url.starts_with("https://") || dest_url.starts_with("http://");
                    is_link_kept.then_some(event)
                }
                Event::End(TagEnd::Link) => is_link_kept.then_some(event),
                other => Some(other),
            });
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events);
        html
    }
}
