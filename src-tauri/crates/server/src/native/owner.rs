//! Stopping the server, and opening the UI in a browser as its owner.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_store::ServerKind;
use serde::Serialize;
use utoipa::ToSchema;

use crate::body::Body;
use crate::error::{ApiError, Code};
use crate::fields::{Fields, FromFields};
use crate::guard::Caller::{Client, Owner};
use crate::routes::Route;
use crate::state::App;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::POST, "/api/shutdown", Owner, shutdown)
            .about("Stop a headless server once its running requests have ended"),
        Route::new(Method::POST, "/api/owner/code", Owner, code)
            .about("Get a code that a browser can trade for the owner's token, once")
            .gives::<OneTimeCode>(),
        Route::new(Method::POST, "/api/owner/token", Client, token)
            .keyless()
            .about("Trade a one-time code for the owner's token")
            .takes::<OneTimeCode>()
            .gives::<Token>(),
    ]
}

#[derive(Serialize, ToSchema)]
struct OneTimeCode {
    code: String,
}

#[derive(Serialize, ToSchema)]
struct Token {
    token: String,
}

impl FromFields for OneTimeCode {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(OneTimeCode {
            code: fields.required("code", Fields::string)?,
        })
    }
}

async fn shutdown(State(app): State<App>) -> Result<(), ApiError> {
    if app.kind == ServerKind::App {
        return Err(Code::Forbidden
            .error("this server is the Gavel app's; quit the app from its tray icon"));
    }
    app.stop_requested.cancel();
    Ok(())
}

async fn code(State(app): State<App>) -> Reply<OneTimeCode> {
    Reply(OneTimeCode {
        code: app.token.issue_code(),
    })
}

async fn token(
    State(app): State<App>,
    Body(request): Body<OneTimeCode>,
) -> Result<Reply<Token>, ApiError> {
    let spent = || Code::Forbidden.error("this link was used or has expired; run `gavel ui` again");
    Ok(Reply(Token {
        token: app.token.redeem(&request.code).ok_or_else(spent)?.into(),
    }))
}
