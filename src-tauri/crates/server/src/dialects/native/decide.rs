//! `POST /api/decide`: a decision or, without a state, a request to load or unload.

use axum::response::{IntoResponse, Response};
use axum::{Extension, Json as Reply};
use gavel_api::Open::Known;
use gavel_api::{DecideRequest, DecideResponse, DoneReason, Time, Usage, nanos};
use gavel_decision::{Json, KeepAlive, Location, ModelName};
use gavel_service::{Ask, Controls, Decision};
use indexmap::IndexMap;
use jiff::Timestamp;

use super::notices;
use super::reading::{passages, reading};
use crate::dialects::shared::answers;
use crate::dialects::shared::deciding::{self, Timing};
use crate::dialects::shared::images::{self, Places};
use crate::error::ApiError;
use crate::guard::Caller::Guest;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Noted, Route};

pub(super) fn routes() -> Vec<Route> {
    let route = Route::post("/api/decide", Guest, decide).recorded();
    let route = route.about("Answer questions about a state; without a state, load or unload");
    vec![route.takes::<DecideRequest>().gives::<DecideResponse>()]
}

/// A [`DecideRequest`], checked and decoded.
struct Asked {
    model: Option<ModelName>,
    state: Option<Json>,
    ask: Ask,
    unread_fields: Option<String>,
    images: Vec<Vec<u8>>,
    keep_alive: Option<KeepAlive>,
    with_laya: bool,
    explain: bool,
    read_all: bool,
    clean: Option<bool>,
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
        let unread_fields = fields.peek("questions").and_then(notices::of_fields);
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
            unread_fields,
            images: images.unwrap_or_default(),
            keep_alive,
            with_laya: extras.is_some_and(|extras| !extras.is_empty()),
            explain: fields.flag("explain") == Some(true),
            read_all: fields.flag("read_all") == Some(true),
            clean: fields.flag("clean"),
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
    app: App,
    timing: Timing,
    Body(request): Body<Asked>,
) -> Result<Response, ApiError> {
    let (model, keep_alive, pool) = (request.model, request.keep_alive, &app.service.pool);
    let bare = |model: ModelName, load_duration, done_reason| DecideResponse {
        model: model.to_string(),
        answers: IndexMap::new(),
        usage: Usage::default(),
        routing: None,
        state_truncated: false,
        done_reason: Known(done_reason),
        created_at: Time(Timestamp::now()),
        total_duration: nanos(timing.started.elapsed()),
        load_duration: nanos(load_duration),
        eval_duration: 0,
        notice: None,
        images: Vec::new(),
        reading: None,
        passages: None,
    };
    let Some(state) = request.state else {
        let (done, reason) = match keep_alive {
            Some(KeepAlive::ZERO) => (pool.unload(model.as_ref()).await?, DoneReason::Unload),
            _ => (
                pool.load(model.as_ref(), keep_alive).await?,
                DoneReason::Load,
            ),
        };
        let response = bare(done.model, done.load_duration, reason);
        let noted = Noted {
            model: response.model.clone(),
            questions: 0,
        };
        return Ok((Extension(noted), Reply(response)).into_response());
    };
    let (with_laya, explain, read_all) = (request.with_laya, request.explain, request.read_all);
    let unread_fields = request.unread_fields;
    let text = (explain || read_all).then(|| state.to_text().into_owned());
    let request = gavel_service::DecideRequest {
        model,
        state,
        images: request.images.into(),
        ask: request.ask,
        controls: Controls {
            keep_alive,
            read_all,
            clean: request.clean,
            deadline: timing.deadline,
            ..Controls::default()
        },
    };
    let render = |decision: Decision| {
        let text = text.map(|sent| match (&decision.respelled, &decision.cleaned) {
            (Some(respelled), _) => respelled.clone(),
            (None, Some(cleaned)) => cleaned.to_text().into_owned(),
            (None, None) => sent,
        });
        let notices = decision.notice.clone().into_iter().chain(unread_fields);
        let notices = Vec::from_iter(notices.chain(notices::of_alike_options(&decision)));
        Reply(DecideResponse {
            passages: (text.as_deref().filter(|_| read_all)).map(|text| passages(text, &decision)),
            reading: (text.filter(|_| explain)).map(|text| reading(text, &decision)),
            usage: answers::usage(&decision),
            state_truncated: decision.state_truncated(),
            routing: decision.routing,
            answers: answers::render(decision.answers, with_laya),
            eval_duration: nanos(decision.eval_duration),
            notice: (!notices.is_empty()).then(|| notices.join(" ")),
            images: decision.images,
            ..bare(decision.model, decision.load_duration, DoneReason::Decide)
        })
    };
    Ok(deciding::answer(&app.service, request, Places::List, render).await)
}
