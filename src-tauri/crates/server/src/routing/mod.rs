//! What a route is. The router, the guard's rules and the OpenAPI description all come from one
//! table of them, so a route cannot exist without saying who may call it.

mod activity;
mod app;
pub mod docs_page;
pub mod openapi;
mod route;

use axum::http::Uri;
use axum::{Extension, Router};
use gavel_api::{Code, NO_SUCH_ROUTE};
use gavel_service::Event;

use crate::error::{ApiError, CodeExt};
use crate::guard::Guard;
pub(crate) use activity::Noted;
pub(crate) use app::App;
pub(crate) use route::Route;

/// What most handlers return: a JSON body, or a refusal.
pub(crate) type Replied<T> = Result<axum::Json<T>, ApiError>;

pub(crate) fn router(routes: Vec<Route>, app: &App) -> Router {
    let service = app.service.clone();
    let rules = routes
        .iter()
        .map(|it| (it.path, it.method.clone(), it.rule));
    let guard = Guard::new(rules, app.token.clone(), move || service.settings.get());
    let (service, refused) = (app.service.clone(), app.refused.clone());
    let guard = guard.on_refused_origin(move |origin| {
        if refused.note(origin) {
            service.events.emit(Event::Origins);
        }
    });
    let add = |router: Router<App>, route: Route| router.route(route.path, route.handler);
    let wrong_method =
        async || Code::MethodNotAllowed.error("this route does not take that method");
    let router = (routes.into_iter().fold(Router::new(), add))
        .method_not_allowed_fallback(wrong_method)
        .fallback(async |uri: Uri| no_such_route(uri.path()))
        .layer(Extension(app.clone()))
        .with_state(app.clone());
    guard.protect(router)
}

fn no_such_route(path: &str) -> ApiError {
    Code::NotFound.error(match path {
        "/api/generate" | "/api/chat" | "/api/embed" | "/api/embeddings" => {
            "decision models do not generate text or embeddings; use POST /api/decide"
        }
        _ => NO_SUCH_ROUTE,
    })
}
