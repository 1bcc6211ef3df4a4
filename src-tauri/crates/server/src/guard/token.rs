//! The owner's token, and the one-time codes that let a browser have it.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use gavel_service::tasks::lock;
use tokio::time::Instant;
use uuid::Uuid;

use subtle::ConstantTimeEq;

/// Long enough to paste an address into a browser by hand.
const CODE_LIFE: Duration = Duration::from_secs(300);

pub(crate) struct OwnerToken {
    secret: String,
    /// Each with its expiry.
    codes: Mutex<Vec<(String, Instant)>>,
}

impl OwnerToken {
    pub fn new() -> Self {
        OwnerToken {
            secret: random() + &random(),
            codes: Mutex::default(),
        }
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    pub fn issue_code(&self) -> String {
        let code = random();
        self.live_codes()
            .push((code.clone(), Instant::now() + CODE_LIFE));
        code
    }

    /// The token, if the code is live. It is then spent.
    pub fn redeem(&self, code: &str) -> Option<&str> {
        let mut codes = self.live_codes();
        let index = codes
            .iter()
            .position(|(live, _)| is_secret(Some(code), live))?;
        codes.swap_remove(index);
        Some(&self.secret)
    }

    fn live_codes(&self) -> MutexGuard<'_, Vec<(String, Instant)>> {
        let mut codes = lock(&self.codes);
        codes.retain(|(_, expiry)| *expiry > Instant::now());
        codes
    }
}

fn random() -> String {
    Uuid::new_v4().simple().to_string()
}

pub(super) fn is_secret(sent: Option<&str>, secret: &str) -> bool {
    sent.is_some_and(|sent| sent.as_bytes().ct_eq(secret.as_bytes()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_code_works_once_and_not_for_long() {
        let token = OwnerToken::new();
        let (used, late) = (token.issue_code(), token.issue_code());
        assert_eq!(token.redeem(""), None);
        assert_eq!(token.redeem(&used), Some(token.secret()));
        assert_eq!(token.redeem(&used), None);
        tokio::time::advance(CODE_LIFE).await;
        assert_eq!(token.redeem(&late), None);
    }
}
