//! `POST /api/decide`: a decision or, without a state, a request to load or unload.

use axum::extract::State;
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json as Reply};
use gavel_api::Open::Known;
use gavel_api::{
    DecideRequest, DecideResponse, DoneReason, ImageRead, Routing, Time, Usage, nanos,
};
use gavel_decision::{Json, KeepAlive, Location, ModelName};
use gavel_service::{Ask, Controls, Decision, ImageSizes, Residency};
use indexmap::IndexMap;
use jiff::Timestamp;

use super::reading::{passages, reading};
use crate::dialects::shared::answers;
use crate::dialects::shared::deciding::{self, Timing};
use crate::dialects::shared::images::{self, Places};
use crate::error::ApiError;
use crate::guard::Caller::Guest;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Noted, Route};

pub(super) fn routes() -> Vec<Route> {
    let route = Route::new(Method::POST, "/api/decide", Guest, decide).recorded();
    let route = route.about("Answer questions about a state; without a state, load or unload");
    vec![route.takes::<DecideRequest>().gives::<DecideResponse>()]
}

/// A [`DecideRequest`], checked and decoded.
struct Asked {
    model: Option<ModelName>,
    state: Option<Json>,
    ask: Ask,
    images: Vec<Vec<u8>>,
    keep_alive: Option<KeepAlive>,
    with_laya: bool,
    explain: bool,
    read_all: bool,
}

impl FromFields for Asked {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let asks_twice = fields.has("questions") && fields.has("preset");
        let needs_state = ["questions", "preset", "images"]
            .iter()
            .any(|name| fields.has(name));
        let model = fields.model("model");
        let state = match needs_state {
            true => fields.required("state", Fields::state),
            false => fields.state("state"),
        };
        let questions = fields.questions("questions").map(Ask::Questions);
        let preset = fields.string("preset").map(Ask::Preset);
        if asks_twice {
            let message = "Send either questions or a preset, not both";
            fields.note(Location::field("preset").problem("value_error", message));
        }
        let images = fields.take_checked("images", images::list);
        let keep_alive = fields.keep_alive("keep_alive");
        let extras = extras(fields);
        if fields.flag("stream") == Some(true) {
            let message = "A decision is one reply and cannot be streamed";
            fields.note(Location::field("stream").problem("stream_unsupported", message));
        }
        Some(Asked {
            model,
            state,
            ask: questions.or(preset).unwrap_or_default(),
            images: images.unwrap_or_default(),
            keep_alive,
            with_laya: extras.is_some_and(|extras| !extras.is_empty()),
            explain: fields.flag("explain") == Some(true),
            read_all: fields.flag("read_all") == Some(true),
        })
    }
}

fn extras(fields: &mut Fields) -> Option<Vec<String>> {
    let extras = fields.strings("extras")?;
    if let Some(unknown) = extras.iter().position(|extra| extra != "laya") {
        let problem = Location::field("extras")
            .join(unknown)
            .problem("enum", "Input should be 'laya'");
        fields.note(problem.with([("expected", "'laya'".into())]));
    }
    Some(extras)
}

async fn decide(
    State(app): State<App>,
    timing: Timing,
    Body(request): Body<Asked>,
) -> Result<Response, ApiError> {
    let Asked {
        model,
        keep_alive,
        explain,
        read_all,
        ..
    } = request;
    let timed = |response| {
        Reply(DecideResponse {
            total_duration: nanos(timing.started.elapsed()),
            ..response
        })
    };
    let Some(state) = request.state else {
        let response = match keep_alive {
            Some(KeepAlive::ZERO) => bare(
                app.service.pool.unload(model.as_ref()).await?,
                DoneReason::Unload,
            ),
            _ => bare(
                app.service.pool.load(model.as_ref(), keep_alive).await?,
                DoneReason::Load,
            ),
        };
        let noted = Noted {
            model: response.model.clone(),
            questions: 0,
        };
        return Ok((Extension(noted), timed(response)).into_response());
    };
    let with_laya = request.with_laya;
    let text = (explain || read_all).then(|| state.to_text().into_owned());
    let request = gavel_service::DecideRequest {
        model,
        state,
        images: request.images.into(),
        ask: request.ask,
        controls: Controls {
            keep_alive,
            read_all,
            deadline: timing.deadline,
            ..Controls::default()
        },
    };
    let render = |decision| {
        timed(DecideResponse {
            passages: (text.as_deref().filter(|_| read_all)).map(|text| passages(text, &decision)),
            reading: (text.filter(|_| explain)).map(|text| reading(text, &decision)),
            ..response(decision, with_laya)
        })
    };
    Ok(deciding::answer(&app.service, request, Places::List, render).await)
}

fn image_read(sizes: &ImageSizes) -> ImageRead {
    let ([width, height], [read_width, read_height]) = (sizes.sent, sizes.read);
    ImageRead {
        width,
        height,
        read_width,
        read_height,
        scaled_down: sizes.scaled_down(),
    }
}

fn bare(residency: Residency, done_reason: DoneReason) -> DecideResponse {
    DecideResponse {
        model: residency.model.to_string(),
        answers: IndexMap::new(),
        usage: Usage::default(),
        routing: None,
        state_truncated: false,
        done_reason: Known(done_reason),
        created_at: Time(Timestamp::now()),
        total_duration: 0,
        load_duration: nanos(residency.load_duration),
        eval_duration: 0,
        notice: None,
        images: Vec::new(),
        reading: None,
        passages: None,
    }
}

fn response(decision: Decision, with_laya: bool) -> DecideResponse {
    let model = decision.model.to_string();
    DecideResponse {
        reading: None,
        passages: None,
        usage: answers::usage(&decision),
        state_truncated: decision.state_truncated(),
        routing: decision.routing.map(|routing| Routing {
            router: routing.router.to_string(),
            model: model.clone(),
            route: routing.route,
            reason: routing.reason,
        }),
        model,
        answers: answers::render(decision.answers, with_laya),
        done_reason: Known(DoneReason::Decide),
        created_at: Time(Timestamp::now()),
        total_duration: 0,
        load_duration: nanos(decision.load_duration),
        eval_duration: nanos(decision.eval_duration),
        notice: decision.notice,
        images: decision.images.iter().map(image_read).collect(),
    }
}
