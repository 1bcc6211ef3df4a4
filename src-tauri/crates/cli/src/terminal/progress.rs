//! Progress on stderr: bars on a terminal, and one line per step in a log.

use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressStyle};

use super::output;

const SPINNER: &str = "{spinner} {msg}";
const BAR: &str =
    "{msg} {percent:>3}% {wide_bar:.cyan/dim} {decimal_bytes}/{decimal_total_bytes} {prefix:16}";
const ROWS: &str = "{msg} {percent:>3}% {wide_bar:.cyan/dim} {pos}/{len} rows {prefix:18}";
const LOG_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    step: String,
    /// When the step began, and with how much done. indicatif would count resumed ones as speed.
    start: (Instant, u64),
    logged_at: Option<Instant>,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::new_spinner();
        bar.enable_steady_tick(Duration::from_millis(100));
        Self {
            bar,
            step: String::new(),
            start: (Instant::now(), 0),
            logged_at: None,
        }
    }

    /// A step of unknown length.
    pub fn step(&mut self, step: &str) {
        if self.begin(step, SPINNER) && self.bar.is_hidden() {
            output::note(step);
        }
    }

    pub fn bytes(&mut self, step: &str, completed: u64, total: u64) {
        let size = DecimalBytes(total).to_string();
        if let Some((speed, left)) = self.advance(step, BAR, completed, total, &size) {
            let speed = DecimalBytes(speed as u64);
            self.bar.set_prefix(format!("{speed}/s {left:#}"));
        }
    }

    /// Rows can take hours, so a log gets a line now and then.
    pub fn rows(&mut self, step: &str, completed: u64, total: u64) {
        if total == 0 {
            return;
        }
        let size = format!("{total} rows");
        let Some((_, left)) = self.advance(step, ROWS, completed, total, &size) else {
            return;
        };
        self.bar.set_prefix(format!("{left} left"));
        let is_due = self.logged_at.is_none_or(|at| at.elapsed() >= LOG_EVERY);
        if self.bar.is_hidden() && is_due && completed < total {
            self.logged_at = Some(Instant::now());
            output::note(format!("{completed} of {total} rows, {left} left"));
        }
    }

    /// Returns the speed and the time left, once they are known.
    fn advance(
        &mut self,
        step: &str,
        template: &str,
        completed: u64,
        total: u64,
        size: &str,
    ) -> Option<(f64, HumanDuration)> {
        self.bar.update(|state| {
            state.set_len(total);
            state.set_pos(completed);
        });
        if self.begin(step, template) {
            self.start = (Instant::now(), completed);
            if self.bar.is_hidden() {
                output::note(format!("{step} ({size})"));
            }
        }
        let (since, resumed) = self.start;
        let speed = completed.saturating_sub(resumed) as f64 / since.elapsed().as_secs_f64();
        // With no speed yet, the time left is not a number.
        let left = Duration::try_from_secs_f64(total.saturating_sub(completed) as f64 / speed);
        Some((speed, HumanDuration(left.ok()?)))
    }

    fn begin(&mut self, step: &str, template: &str) -> bool {
        if self.step == step {
            return false;
        }
        self.step = step.to_owned();
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style);
        }
        self.bar.set_prefix("");
        self.bar.set_message(output::safe(step));
        true
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
