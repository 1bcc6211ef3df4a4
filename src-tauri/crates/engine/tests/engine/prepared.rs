//! Prepared weights on disk.

use std::fs;

use gavel_engine::{Compute, LoadOptions, PlanOptions, Scheme};

use crate::support::{load_with, questions};

#[test]
fn prepared_weights_are_reused_and_rebuilt_when_damaged_or_stale() {
    let folder = tempfile::TempDir::with_prefix("données de ").unwrap();
    let file = folder.path().join("int8.weights");
    let answer = |checkpoint, portable| {
        let options = LoadOptions {
            prepared_dir: Some(folder.path().into()),
            portable,
            ..Compute::Cpu(Scheme::Int8).into()
        };
        let mut model = load_with(checkpoint, &options);
        let plan = model
            .planner()
            .plan(&"Hello".into(), &questions(), &PlanOptions::default());
        model.run(plan.unwrap().rows()).unwrap()
    };
    for portable in [false, true] {
        let expected = answer("laya-en", portable);
        let (whole, written) = (
            fs::read(&file).unwrap(),
            fs::metadata(&file).unwrap().modified().unwrap(),
        );
        assert_eq!(answer("laya-en", portable), expected);
        assert_eq!(fs::metadata(&file).unwrap().modified().unwrap(), written);

        let flipped = |at: usize| {
            let mut bytes = whole.clone();
            bytes[at] ^= 0x10;
            bytes
        };
        answer("nli-deberta", portable);
        let stale = fs::read(&file).unwrap();
        let end = whole.len();
        for bad in [
            stale,
            flipped(900),
            flipped(end - 100),
            flipped(end - 11),
            whole[..end / 2].into(),
            Vec::new(),
        ] {
            fs::write(&file, bad).unwrap();
            assert_eq!(answer("laya-en", portable), expected);
            assert!(fs::read(&file).unwrap() == whole);
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
