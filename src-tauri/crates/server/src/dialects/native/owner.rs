//! Stopping the server, and opening the UI in a browser as its owner.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::{Code, OneTimeCode, Token};
use gavel_store::ServerKind;

use crate::error::{ApiError, CodeExt};
use crate::guard::Caller::{Client, Owner};
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Route};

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
