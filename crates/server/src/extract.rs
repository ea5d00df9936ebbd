//! What handlers take and give. Each type refuses as the rest of the API does, and describes itself
//! in the OpenAPI document.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use aide::generate::GenContext;
use aide::openapi::{self, MediaType, Operation, RequestBody, SchemaObject};
use aide::{OperationInput, OperationOutput};
use anygame_store::Page;
use axum::extract::{ConnectInfo, FromRequest, FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::app::App;
use crate::body::{MAX_BODY_BYTES, MAX_UPLOAD_BYTES, read_body};
use crate::error::{ApiError, ApiResult};

pub type Services = State<Arc<App>>;
pub type Reply<T> = ApiResult<axum::Json<T>>;

/// The document's own schemas describe replies, in which a field with a default is never missing.
fn input_schemas() -> SchemaGenerator {
    SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator()
}

fn describe_as_input<T: OperationInput>(context: &mut GenContext, operation: &mut Operation) {
    let for_replies = std::mem::replace(&mut context.schema, input_schemas());
    T::operation_input(context, operation);
    context.schema = for_replies;
}

fn unreadable(reason: impl std::fmt::Display) -> ApiError {
    ApiError::new(StatusCode::BAD_REQUEST, format!("cannot read the request: {reason}"))
}

/// The values in the path.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> ApiResult<Self> {
        let values = axum::extract::Path::from_request_parts(parts, state).await;
        values
            .map(|values| Self(values.0))
            .map_err(|_| ApiError::not_found("there is nothing at this address"))
    }
}

impl<T: JsonSchema> OperationInput for Path<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        describe_as_input::<axum::extract::Path<T>>(context, operation);
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        axum::extract::Query::try_from_uri(&parts.uri).map(|query| Self(query.0)).map_err(unreadable)
    }
}

impl<T: JsonSchema> OperationInput for Query<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        describe_as_input::<axum::extract::Query<T>>(context, operation);
    }
}

/// JSON, whatever its content type says, since curl's default says otherwise. None at all is `{}`.
pub struct Body<T, const MAX_BYTES: usize = MAX_BODY_BYTES>(pub T);

/// A body with room for a game or a trace.
pub type Upload<T> = Body<T, MAX_UPLOAD_BYTES>;

impl<T: DeserializeOwned, S: Send + Sync, const MAX_BYTES: usize> FromRequest<S> for Body<T, MAX_BYTES> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> ApiResult<Self> {
        let bytes = read_body(request.into_body(), MAX_BYTES).await?;
        serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes }).map(Self).map_err(unreadable)
    }
}

impl<T: JsonSchema, const MAX_BYTES: usize> OperationInput for Body<T, MAX_BYTES> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        let schema = SchemaObject {
            json_schema: input_schemas().subschema_for::<T>(),
            example: None,
            external_docs: None,
        };
        let content =
            [("application/json".to_owned(), MediaType { schema: Some(schema), ..MediaType::default() })];
        aide::operation::set_body(
            context,
            operation,
            RequestBody { content: content.into(), required: true, ..RequestBody::default() },
        );
    }
}

/// Where a request comes from, and what it was sent to, as far as a proxy tells.
pub struct Client {
    pub address: IpAddr,
    /// The server's address, without a path.
    pub site: String,
}

impl FromRequestParts<Arc<App>> for Client {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> ApiResult<Self> {
        let ConnectInfo(peer) =
            parts.extensions.get::<ConnectInfo<SocketAddr>>().ok_or_else(ApiError::crashed)?;
        Ok(Self {
            address: app.access.client_address(peer.ip(), &parts.headers),
            site: app.access.site(&parts.headers),
        })
    }
}

impl OperationInput for Client {}

#[derive(Deserialize, JsonSchema)]
pub struct IdPath {
    pub id: i64,
}

/// A page of a list.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    /// How many to skip. A page has 25.
    #[serde(default)]
    offset: u32,
    /// In a list of people, a part of the login or the name.
    #[serde(default)]
    pub search: String,
}

impl Paging {
    pub fn page(&self) -> Page {
        Page { offset: self.offset, size: 25 }
    }
}

pub struct Download {
    pub name: String,
    pub content_type: &'static str,
    pub content: Vec<u8>,
}

impl Download {
    pub fn csv(name: &str, content: String) -> Self {
        Self {
            name: format!("{name}.csv"),
            content_type: "text/csv; charset=utf-8",
            content: content.into_bytes(),
        }
    }
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let encoded = utf8_percent_encode(&self.name, NON_ALPHANUMERIC);
        // For clients that do not know RFC 6266.
        let name = self.name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "_");
        let headers = [
            (header::CONTENT_TYPE, self.content_type.to_owned()),
            (
                header::CONTENT_DISPOSITION,
                format!("attachment; filename=\"{name}\"; filename*=UTF-8''{encoded}"),
            ),
        ];
        (headers, self.content).into_response()
    }
}

impl OperationOutput for Download {
    type Inner = Self;

    fn inferred_responses(_: &mut GenContext, _: &mut Operation) -> Vec<(Option<u16>, openapi::Response)> {
        let content = [("*/*".to_owned(), MediaType::default())].into();
        vec![(
            Some(200),
            openapi::Response { description: "A file".to_owned(), content, ..Default::default() },
        )]
    }
}
