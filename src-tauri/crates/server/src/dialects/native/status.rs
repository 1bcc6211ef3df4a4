//! The server itself: its version, readiness and recent requests, stopping it, and opening its UI
//! in a browser as the owner.

use axum::Json as Reply;
use gavel_api::{Activity, Code, OneTimeCode, StatusLine, Token, VERSION, Version};
use gavel_store::ServerKind;

use crate::error::{ApiError, CodeExt};
use crate::guard::Caller::{Client, Owner};
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Replied, Route};

pub(super) fn routes() -> Vec<Route> {
    let version = async || {
        Reply(Version {
            version: VERSION.into(),
        })
    };
    let activity = async |app: App| Reply(app.activity.read());
    vec![
        Route::get("/api/version", Client, version)
            .about("Report Gavel's version")
            .gives::<Version>(),
        Route::get("/api/ready", Client, ready)
            .keyless()
            .about("Answer 503 until the models of GAVEL_PRELOAD have loaded")
            .gives::<StatusLine>(),
        Route::get("/api/activity", Client, activity)
            .about("List the latest decision requests, without their text")
            .gives::<Activity>(),
        Route::post("/api/shutdown", Owner, shutdown)
            .about("Stop a headless server once its running requests have ended"),
        Route::post("/api/owner/code", Owner, code)
            .about("Get a code that a browser can trade for the owner's token, once")
            .gives::<OneTimeCode>(),
        Route::post("/api/owner/token", Client, token)
            .keyless()
            .about("Trade a one-time code for the owner's token")
            .takes::<OneTimeCode>()
            .gives::<Token>(),
    ]
}

async fn ready(app: App) -> Replied<StatusLine> {
    if !app.service.pool.is_preloaded() {
        let message = "the models of GAVEL_PRELOAD have not loaded yet; the log says if one cannot";
        return Err(Code::NotReady.error(message));
    }
    Ok(Reply(StatusLine::new("ready")))
}

impl FromFields for OneTimeCode {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        Some(OneTimeCode {
            code: fields.required("code", Fields::string)?,
        })
    }
}

async fn shutdown(app: App) -> Result<(), ApiError> {
    if app.kind == ServerKind::App {
        return Err(Code::Forbidden
            .error("this server is the Gavel app's; quit the app from its tray icon"));
    }
    app.stop_requested.cancel();
    Ok(())
}

async fn code(app: App) -> Reply<OneTimeCode> {
    Reply(OneTimeCode {
        code: app.token.issue_code(),
    })
}

async fn token(app: App, Body(request): Body<OneTimeCode>) -> Replied<Token> {
    let spent = || Code::Forbidden.error("this link was used or has expired; run `gavel ui` again");
    Ok(Reply(Token {
        token: app.token.redeem(&request.code).ok_or_else(spent)?.into(),
    }))
}
