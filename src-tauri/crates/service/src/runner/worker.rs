//! A checkpoint's thread: it sleeps until there is work, and then runs its queue a pass at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::device::{Claimant, Device, Priority};
use super::queue::{Computed, Executor, Outcome, Queue, Share, Work, size_class};
use crate::error::ServiceError;
use crate::tasks::lock;

pub(super) struct Worker<E: Executor> {
    inbox: Arc<Inbox<E>>,
    device: Arc<Device>,
    // Fields drop in order: losing the bell ends the thread, which is then awaited.
    bell: mpsc::SyncSender<()>,
    _thread: JoinOnDrop,
}

struct Inbox<E: Executor>(Mutex<Queue<E>>);

struct JoinOnDrop(Option<JoinHandle<()>>);

impl<E: Executor> Worker<E> {
    /// `threads` is how many of the device's slots a pass uses, and `None` all of them.
    pub fn start(
        mut model: E,
        device: Arc<Device>,
        threads: Option<usize>,
    ) -> std::io::Result<Self> {
        let inbox = Arc::new(Inbox(Mutex::new(Queue::new())));
        let (bell, rings) = mpsc::sync_channel(1);
        let (own, own_device) = (Arc::clone(&inbox), Arc::clone(&device));
        let serve = move || {
            for () in rings.iter().filter(|()| !lock(&own.0).is_empty()) {
                let mut turn = own_device.turn(own.clone(), threads);
                while own.run_next_pass(&mut model, turn.priority) {
                    turn.renew();
                }
            }
        };
        let thread = thread::Builder::new().name("gavel-model".into());
        Ok(Self {
            inbox,
            device,
            bell,
            _thread: JoinOnDrop(Some(thread.spawn(serve)?)),
        })
    }

    /// Queues the plan at once. Dropping the future skips the passes that have not started.
    ///
    /// The deadline is for the start of the first pass. `hold` is dropped after the last.
    pub fn run(
        &self,
        plan: E::Plan,
        priority: Priority,
        deadline: Option<Instant>,
        hold: Box<dyn Send>,
    ) -> impl Future<Output = Outcome<E>> + use<E> {
        let (reply, mut answer) = oneshot::channel();
        let settled = Arc::new(AtomicBool::new(false));
        let work = Work {
            class: size_class::<E>(&plan),
            plan,
            priority,
            paused: None,
            done: Computed {
                outputs: Vec::new(),
                duration: Duration::ZERO,
            },
            settled: Arc::clone(&settled),
            reply,
            span: tracing::Span::current(),
            hold,
        };
        if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            work.finish(Err(ServiceError::DeadlineExceeded));
        } else {
            lock(&self.inbox.0).push(work);
            // It fails if it has been rung already.
            let _ = self.bell.try_send(());
            self.device.reconsider();
        }
        async move {
            if let Some(deadline) = deadline {
                match tokio::time::timeout_at(deadline.into(), &mut answer).await {
                    Ok(outcome) => return outcome.map_err(|_| ServiceError::InferenceFailed)?,
                    Err(_) if !settled.swap(true, SeqCst) => {
                        return Err(ServiceError::DeadlineExceeded);
                    }
                    Err(_the_pass_has_started) => {}
                }
            }
            answer.await.map_err(|_| ServiceError::InferenceFailed)?
        }
    }
}

impl<E: Executor> Inbox<E> {
    /// Returns whether there is more to do.
    fn run_next_pass(&self, model: &mut E, priority: Priority) -> bool {
        let pass = lock(&self.0).take_pass(priority);
        if !pass.is_empty() {
            self.run_pass(model, pass);
        }
        !lock(&self.0).is_empty()
    }

    fn run_pass(&self, model: &mut E, mut pass: Vec<Share<E>>) {
        let rows: Vec<_> = pass.iter().flat_map(Share::rows).cloned().collect();
        let span = match pass.as_slice() {
            [alone] => alone.work.span.clone(),
            _ => tracing::Span::none(),
        };
        let (resume, started) = (pass[0].work.paused.take(), Instant::now());
        let outcome = span.in_scope(|| {
            catch_unwind(AssertUnwindSafe(|| model.run_pass(&rows, resume))).unwrap_or_else(|_| {
                tracing::error!("a pass panicked");
                Err(ServiceError::InferenceFailed)
            })
        });
        match outcome {
            Ok(Ok(outputs)) => self.hand_out(pass, outputs, started.elapsed()),
            Ok(Err(paused)) => {
                pass[0].work.paused = Some(paused);
                self.hand_out(pass, Vec::new(), started.elapsed());
            }
            Err(error) if pass.len() == 1 => pass.remove(0).work.finish(Err(error)),
            // One request may be to blame, so each gets a pass to itself.
            Err(_) => (pass.into_iter())
                .filter(|share| share.work.is_wanted())
                .for_each(|share| self.run_pass(model, vec![share])),
        }
    }

    fn hand_out(&self, pass: Vec<Share<E>>, outputs: Vec<E::Output>, duration: Duration) {
        let mut outputs = outputs.into_iter();
        for share in pass {
            let own = outputs.by_ref().take(share.rows().len());
            let mut work = share.work;
            work.done.outputs.extend(own);
            work.done.duration += duration;
            if work.rows_left().is_empty() {
                work.finish(Ok(()));
            } else {
                lock(&self.0).push(work);
            }
        }
    }
}

impl<E: Executor> Claimant for Inbox<E> {
    /// Abandoned work takes no time to clear away, and keeps the model loaded until then.
    fn wants(&self, priority: Priority) -> bool {
        let queue = lock(&self.0);
        queue.has(priority)
            || (priority == Priority::Interactive && !queue.has(Priority::Background))
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            let _ = thread.join();
        }
    }
}
