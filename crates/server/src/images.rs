//! Serves stylesheets' images, and stand-ins for those that are missing.

use std::sync::Arc;

use anygame_catalog::image_type;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::pool::blocking;

pub async fn image(
    State(app): State<Arc<App>>,
    Path((folder, file)): Path<(String, String)>,
) -> ApiResult<Response> {
    if image_type(&file).is_none() {
        return Err(ApiError::not_found("there is no such image"));
    }
    let stem = std::path::Path::new(&file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let found = blocking(move || Ok(app.games.catalog.image(&folder, &file))).await?;
    // The real image may be opened in the editor at any moment.
    let caching = if found.is_some() { "max-age=300" } else { "no-cache" };
    let (kind, bytes) = found
        .and_then(|image| Some((image_type(&image.name)?, image.bytes)))
        .unwrap_or_else(|| ("image/svg+xml", stand_in(&stem).into_bytes()));
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, caching),
        // Opened on its own, an SVG could run scripts as this site.
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'"),
    ];
    Ok((headers, bytes).into_response())
}

/// A disc that shows the words of a missing image's name, in the colour that one of them names.
fn stand_in(name: &str) -> String {
    const COLOURS: [(&str, &str, &str); 6] = [
        ("white", "#fafafa", "#111"),
        ("black", "#222", "#fff"),
        ("red", "#c62828", "#fff"),
        ("blue", "#1565c0", "#fff"),
        ("green", "#2e7d32", "#fff"),
        ("yellow", "#fdd835", "#111"),
    ];
    let lower = name.to_lowercase();
    let (colour, fill, ink) =
        COLOURS.into_iter().find(|(colour, ..)| lower.contains(colour)).unwrap_or((" ", "#ddd", "#111"));
    let rest = lower.replacen(colour, " ", 1);
    // Only letters and digits reach the markup.
    let label: String = rest
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(10)
        .collect();
    let size = (140 / label.chars().count().max(1)).min(44);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" viewBox="0 0 100 100"><circle cx="50" cy="50" r="47" fill="{fill}" stroke="#555" stroke-width="3"/><text x="50" y="50" dy=".35em" text-anchor="middle" font-family="sans-serif" font-weight="bold" font-size="{size}" fill="{ink}">{label}</text></svg>"##
    )
}
