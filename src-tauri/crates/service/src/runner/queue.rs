//! The requests that wait for one checkpoint, and which of their rows make its next pass.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use gavel_engine::Paused;
use tokio::sync::oneshot;

use super::device::Priority;
use crate::error::ServiceError;

/// Smaller requests run this many passes' worth of tokens before a larger one gets a pass.
const MAX_OVERTAKING_PASSES: usize = 4;
/// A request of over four passes takes them at half the length, as any newcomer waits for one.
const FIRST_CLASS_WITH_HALF_PASSES: u32 = 3;

/// What a queue needs of a backend. Tests use one without weights.
pub(super) trait Executor: Send + 'static {
    type Plan: Send;
    type Row: Clone;
    type Output: Send;
    /// The budget of a pass. A longer row runs alone.
    const PASS_TOKENS: usize;

    fn rows(plan: &Self::Plan) -> &[Self::Row];
    fn tokens(row: &Self::Row) -> usize;
    /// In tokens: those of its rows, or of its state if that is longer.
    fn size(plan: &Self::Plan) -> usize;
    /// One output for each row, which must not depend on the other rows. A lone row may pause.
    fn run_pass(
        &mut self,
        rows: &[Self::Row],
        resume: Option<Paused>,
    ) -> Result<Result<Vec<Self::Output>, Paused>, ServiceError>;
}

pub(crate) struct Computed<Output> {
    pub outputs: Vec<Output>,
    /// Of the passes that held its rows, without any wait.
    pub duration: Duration,
}

pub(super) type Outcome<E> = Result<Computed<<E as Executor>::Output>, ServiceError>;

/// One request.
pub(super) struct Work<E: Executor> {
    pub plan: E::Plan,
    pub priority: Priority,
    /// See [`size_class`].
    pub class: u32,
    pub done: Computed<E::Output>,
    /// Where its next row has got to.
    pub paused: Option<Paused>,
    /// Set by whichever comes first: the start of its first pass, or its deadline.
    pub settled: Arc<AtomicBool>,
    pub reply: oneshot::Sender<Outcome<E>>,
    pub span: tracing::Span,
    /// Keeps the model loaded.
    pub hold: Box<dyn Send>,
}

/// A request's part of a pass.
pub(super) struct Share<E: Executor> {
    pub work: Work<E>,
    rows: Range<usize>,
}

pub(super) struct Queue<E: Executor> {
    line: VecDeque<Work<E>>,
    /// The tokens that smaller requests have run since a larger one last had a pass.
    overtaking: usize,
}

/// 0 for a request that fits in one pass, and one more each time its size doubles.
pub(super) fn size_class<E: Executor>(plan: &E::Plan) -> u32 {
    let passes = E::size(plan).div_ceil(E::PASS_TOKENS);
    passes.next_power_of_two().ilog2()
}

impl<E: Executor> Work<E> {
    pub fn is_wanted(&self) -> bool {
        !self.reply.is_closed()
    }

    pub fn rows_left(&self) -> &[E::Row] {
        &E::rows(&self.plan)[self.done.outputs.len()..]
    }

    pub fn finish(self, outcome: Result<(), ServiceError>) {
        // Released first, so that a client which has its answer finds the model idle.
        drop(self.hold);
        let _ = self.reply.send(outcome.map(|()| self.done));
    }

    /// How many of its next rows fit in `room` tokens.
    fn fitting(&self, room: usize) -> usize {
        let mut tokens = 0;
        let fits = |row: &&E::Row| {
            tokens += E::tokens(row);
            tokens <= room
        };
        self.rows_left().iter().take_while(fits).count()
    }

    /// `None` if its deadline came first.
    fn share(self, count: usize) -> Option<Share<E>> {
        let start = self.done.outputs.len();
        let may_run = start > 0 || self.paused.is_some() || !self.settled.swap(true, SeqCst);
        may_run.then_some(Share {
            work: self,
            rows: start..start + count,
        })
    }
}

impl<E: Executor> Share<E> {
    pub fn rows(&self) -> &[E::Row] {
        &E::rows(&self.work.plan)[self.rows.clone()]
    }

    fn tokens(&self) -> usize {
        self.rows().iter().map(E::tokens).sum()
    }
}

impl<E: Executor> Queue<E> {
    pub fn new() -> Self {
        Queue {
            line: VecDeque::new(),
            overtaking: 0,
        }
    }

    /// For a new request, and for one that has had a pass and needs more.
    ///
    /// A paused row stays ahead of its class, so that only one of each class holds a cache.
    pub fn push(&mut self, work: Work<E>) {
        match work.paused {
            Some(_) => self.line.push_front(work),
            None => self.line.push_back(work),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.line.is_empty()
    }

    pub fn has(&self, priority: Priority) -> bool {
        (self.line.iter()).any(|work| work.priority == priority && work.is_wanted())
    }

    /// One request of that priority leads, with as many rows as fit. Others join it only if they are
    /// of no larger class and that finishes them, so a small request never waits for a huge one's rows.
    pub fn take_pass(&mut self, priority: Priority) -> Vec<Share<E>> {
        self.line.retain(Work::is_wanted);
        let Some(leader) = self.leader(priority).and_then(|at| self.line.remove(at)) else {
            return Vec::new();
        };
        let (class, left) = (leader.class, leader.rows_left().len());
        let budget = match class {
            ..FIRST_CLASS_WITH_HALF_PASSES => E::PASS_TOKENS,
            _ => E::PASS_TOKENS / 2,
        };
        let count = leader.fitting(budget).max(1).min(left);
        let Some(share) = leader.share(count) else {
            return Vec::new();
        };
        let mut room = budget.saturating_sub(share.tokens());
        let mut pass = vec![share];
        for work in std::mem::take(&mut self.line) {
            let left = work.rows_left().len();
            if work.priority != priority || work.class > class || work.fitting(room) < left {
                self.line.push_back(work);
            } else if let Some(share) = work.share(left) {
                room -= share.tokens();
                pass.push(share);
            }
        }
        if (self.line.iter()).any(|work| work.priority == priority && work.class > class) {
            self.overtaking += budget - room;
        }
        pass
    }

    /// The first of the smallest class, unless the larger ones have waited long enough.
    fn leader(&mut self, priority: Priority) -> Option<usize> {
        let classes = (self.line.iter().enumerate())
            .filter(|(_, work)| work.priority == priority)
            .map(|(at, work)| (work.class, at));
        let (smallest, first) = classes.clone().min()?;
        match classes.clone().find(|&(class, _)| class > smallest) {
            Some((_, larger)) if self.overtaking >= MAX_OVERTAKING_PASSES * E::PASS_TOKENS => {
                self.overtaking = 0;
                Some(larger)
            }
            _ => Some(first),
        }
    }
}
