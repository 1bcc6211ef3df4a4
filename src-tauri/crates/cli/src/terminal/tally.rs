use super::output;
use crate::error::{Error, Result};

/// For a command that goes on past a step that fails. It ends with the last failure.
#[derive(Default)]
pub struct Tally(Option<Error>);

impl Tally {
    pub fn fail(&mut self, error: Error) {
        if let Some(earlier) = self.0.replace(error) {
            output::error(&earlier);
        }
    }

    pub fn end(self) -> Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
