//! Reads a request's body, within bounds.

use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::http::StatusCode;

use crate::error::{ApiError, ApiResult};

pub const MAX_BODY_BYTES: usize = 64 << 10;
pub const MAX_UPLOAD_BYTES: usize = 4 << 20;
const BODY_TIME: Duration = Duration::from_secs(60);

pub async fn read_body(body: Body, max_bytes: usize) -> ApiResult<Bytes> {
    let too_slow = |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive");
    let too_large = |_| {
        ApiError::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the request is larger than {} kB", max_bytes >> 10),
        )
    };
    tokio::time::timeout(BODY_TIME, to_bytes(body, max_bytes)).await.map_err(too_slow)?.map_err(too_large)
}
