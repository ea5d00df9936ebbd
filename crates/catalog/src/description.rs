//! `description.md`: Markdown, after optional `key: value` lines between two lines of `---`.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::names::check_name;

/// Plain text as Markdown, in which its stars are no emphasis.
pub fn plain_prose(text: &str) -> String {
    text.chars().flat_map(|c| "\\*_`[]#".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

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

    /// Each with its name and its facts.
    pub fn variants(&self) -> impl Iterator<Item = (&str, &str)> {
        let variants = self
            .fields
            .iter()
            .filter_map(|(key, facts)| Some((key.strip_prefix("variant ")?.trim(), &**facts)));
        variants.filter(|(name, _)| check_name(name).is_ok())
    }

    /// A description with those of these fields that it lacks.
    pub fn with_fields<'a>(text: &str, fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
        let description = Self::parse(text);
        let old = description
            .fields
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(key, value)| (&**key, value.clone()));
        let new: Vec<_> = fields.into_iter().filter(|(key, _)| description.field(key).is_none()).collect();
        let line = |(key, value): (&str, String)| {
            format!("{key}: {}\n", value.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let header: String = old.map(line).chain(new.into_iter().map(line)).collect();
        if header.is_empty() {
            text.to_owned()
        } else {
            format!("---\n{header}---\n\n{}\n", description.markdown)
        }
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
