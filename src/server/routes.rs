//! The API's routes, each declared once with its types. The OpenAPI document is made from them.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Bytes, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::App;
use super::error::{ApiError, ApiResult, blocking};

const MAX_BODY_BYTES: usize = 64 << 10;
const MAX_UPLOAD_BYTES: usize = 4 << 20;
const BODY_TIME: Duration = Duration::from_secs(60);

/// What a route asks for, beyond a place in the rate limit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    /// The operator's token, if the server has one.
    Token,
    /// A turn in the pool of searches.
    Pool,
    /// Room for a large body.
    Upload,
}

/// The input of a route that takes none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

pub struct Download {
    /// Only of characters that are safe in a header.
    pub name: String,
    pub content: Vec<u8>,
}

/// The values in the path, and the input: a GET's query, or else the body.
pub type Handler<Input, Output> = fn(&Arc<App>, &[String], Input) -> ApiResult<Output>;
type Erased = Arc<dyn Fn(&Arc<App>, &[String], &[u8]) -> ApiResult<Response> + Send + Sync>;

pub struct Routes {
    router: Router<Arc<App>>,
    paths: Value,
    schemas: SchemaGenerator,
}

impl Default for Routes {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| settings.definitions_path = "/components/schemas".into());
        Self { router: Router::new(), paths: json!({}), schemas: settings.into_generator() }
    }
}

fn read<Input: DeserializeOwned>(is_query: bool, bytes: &[u8]) -> ApiResult<Input> {
    let input = match bytes {
        _ if is_query => serde_urlencoded::from_bytes(bytes).map_err(|error| error.to_string()),
        [] => serde_json::from_slice(b"{}").map_err(|error| error.to_string()),
        _ => serde_json::from_slice(bytes).map_err(|error| error.to_string()),
    };
    input.map_err(|reason| ApiError(StatusCode::BAD_REQUEST, format!("cannot read the request: {reason}")))
}

impl Routes {
    /// `route` is a method and a path below `/api`, such as `GET /games`.
    pub fn add<Input: DeserializeOwned + JsonSchema + 'static, Output: Serialize + JsonSchema + 'static>(
        &mut self,
        route: &str,
        summary: &str,
        needs: &'static [Needs],
        handler: Handler<Input, Output>,
    ) {
        let (is_query, output) = (
            route.starts_with("GET"),
            json!({ "application/json": { "schema": self.schemas.subschema_for::<Output>() } }),
        );
        let input = Input::json_schema(&mut self.schemas).to_value();
        self.register(
            route,
            summary,
            needs,
            [input, output],
            Arc::new(move |app, path, bytes| {
                Ok(axum::Json(handler(app, path, read(is_query, bytes)?)?).into_response())
            }),
        );
    }

    pub fn add_download(
        &mut self,
        route: &str,
        summary: &str,
        content_type: &'static str,
        handler: Handler<Nothing, Download>,
    ) {
        let respond = move |app: &Arc<App>, path: &[String], _: &[u8]| {
            let Download { name, content } = handler(app, path, Nothing {})?;
            let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "_");
            Ok((
                [
                    (header::CONTENT_TYPE, content_type.to_owned()),
                    (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
                ],
                content,
            )
                .into_response())
        };
        self.register(route, summary, &[], [json!({}), json!({ content_type: {} })], Arc::new(respond));
    }

    fn register(
        &mut self,
        route: &str,
        summary: &str,
        needs: &'static [Needs],
        [input, output]: [Value; 2],
        handler: Erased,
    ) {
        let (method, path) = route.split_once(' ').unwrap_or(("GET", route));
        let (path, names) = (
            format!("/api{path}"),
            path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')),
        );
        let mut parameters: Vec<_> = names.map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } })).collect();
        let refusal = json!({ "description": "A refusal", "content": { "application/json": { "schema": { "type": "object", "properties": { "error": { "type": "string" } } } } } });
        let mut operation = json!({ "summary": summary, "responses": { "200": { "description": "Done", "content": output }, "default": refusal } });
        match input["properties"].as_object() {
            Some(fields) if method == "GET" => parameters.extend(
                fields.iter().map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema })),
            ),
            Some(_) => {
                operation["requestBody"] =
                    json!({ "required": true, "content": { "application/json": { "schema": input } } })
            }
            None => {}
        }
        operation["parameters"] = parameters.into();
        if needs.contains(&Needs::Token) {
            operation["security"] = json!([{ "operator": [] }]);
        }
        self.paths[&path][method.to_lowercase()] = operation;
        let filter = method
            .parse::<Method>()
            .ok()
            .and_then(|method| MethodFilter::try_from(method).ok())
            .unwrap_or(MethodFilter::GET);
        let answer = move |State(app): State<Arc<App>>, Path(values): Path<Vec<String>>, request: Request| {
            serve(app, values, request, needs, Arc::clone(&handler))
        };
        self.router = std::mem::take(&mut self.router).route(&path, on(filter, answer));
    }

    pub fn into_router(mut self) -> Router<Arc<App>> {
        self.paths["/api/matches/{id}/live"]["get"] = json!({
            "summary": "A WebSocket that sends the match's View at once, and again at each change with `history` from `history_start` on",
            "parameters": [{ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } }],
            "responses": { "101": { "description": "Switching to the WebSocket" } },
        });
        let document = json!({
            "openapi": "3.1.0",
            "info": { "title": "anygame", "version": env!("CARGO_PKG_VERSION"), "description": "A {game} is a name, @ID for a stored version, or the id of a draft." },
            "paths": self.paths,
            "components": { "schemas": self.schemas.take_definitions(true), "securitySchemes": { "operator": { "type": "http", "scheme": "bearer" } } },
        });
        let document = Bytes::from(document.to_string());
        self.router.route(
            "/api/openapi.json",
            get(async move || ([(header::CONTENT_TYPE, "application/json")], document)),
        )
    }
}

async fn serve(
    app: Arc<App>,
    values: Vec<String>,
    request: Request,
    needs: &[Needs],
    handler: Erased,
) -> ApiResult<Response> {
    if needs.contains(&Needs::Token) {
        app.guard.admit_operator(request.headers())?;
    }
    let limit = if needs.contains(&Needs::Upload) { MAX_UPLOAD_BYTES } else { MAX_BODY_BYTES };
    let input = if request.method() == Method::GET || request.method() == Method::HEAD {
        Bytes::from(request.uri().query().unwrap_or_default().to_owned())
    } else {
        let body = tokio::time::timeout(BODY_TIME, to_bytes(request.into_body(), limit)).await;
        let body = body.map_err(|_| {
            ApiError(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive".to_owned())
        })?;
        body.map_err(|_| {
            ApiError(StatusCode::PAYLOAD_TOO_LARGE, format!("the request is larger than {} kB", limit >> 10))
        })?
    };
    let turn = if needs.contains(&Needs::Pool) { Some(app.pool.turn_for_request().await?) } else { None };
    blocking(move || {
        let _turn = turn;
        handler(&app, &values, &input)
    })
    .await
}
