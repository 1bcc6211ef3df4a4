//! How long a hub asks a client to wait.

use std::time::Duration;

/// From the `RateLimit` header of the IETF's draft, such as `"api";r=0;t=55`: each quota has `r`
/// requests left for the next `t` seconds. The last of the spent quotas to come back counts.
pub(super) fn reset(header: &str) -> Option<Duration> {
    let quotas = header.split(',').filter_map(|quota| {
        let number = |key: &str| {
            let mut pairs = quota.split(';').filter_map(|it| it.split_once('='));
            let (_, value) = pairs.find(|(name, _)| name.trim() == key)?;
            value.trim().parse::<u64>().ok()
        };
        Some((number("r") == Some(0), number("t")?))
    });
    // `t` may have been rounded down.
    let (_, seconds) = quotas.max()?;
    Some(Duration::from_secs(seconds.saturating_add(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spent_quota_sets_the_wait() {
        for (header, seconds) in [
            (r#""api";r=0;t=55"#, Some(56)),
            (r#""day"; r=90; t=8000, "burst"; t=2; r=0"#, Some(3)),
            (r#""api";r=0"#, None),
            ("soon", None),
        ] {
            assert_eq!(reset(header), seconds.map(Duration::from_secs), "{header}");
        }
    }
}
