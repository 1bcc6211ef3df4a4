//! Gives the window the same embedded files that the server offers under `/ui/`.

use std::borrow::Cow;
use std::iter;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Runtime};

pub struct BundledUi;

impl<R: Runtime> Assets<R> for BundledUi {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let file = gavel_webui::file(key.as_ref().trim_start_matches('/'))?;
        Some(file.bytes.into())
    }

    /// Only `AssetResolver::iter` lists files, and the app does not call it.
    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(iter::empty())
    }

    /// The page has no inline script or style to allow.
    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(iter::empty())
    }
}
