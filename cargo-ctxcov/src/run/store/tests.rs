use super::folder::MAX_RUNS;
use super::{RunStore, decode, encode};
use crate::run::tests::{FORMAT_1, saved, saved_with_flows};
use crate::run::{ContextId, FileId, Run, SiteId};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::fs;
use tempfile::TempDir;

fn decode_error(text: &str) -> String {
    decode(text).unwrap_err().to_string()
}

#[test]
fn a_newer_or_damaged_run_is_refused() {
    let newer = FORMAT_1.replace("\"format_version\":1", "\"format_version\":99");
    assert!(decode_error(&newer).contains("update cargo-ctxcov"));
    assert!(decode_error(&FORMAT_1[..FORMAT_1.len() / 2]).contains("damaged"));
    assert!(decode_error(&FORMAT_1.replacen("\"line\":4", "\"line\":5", 1)).contains("changed after it was saved"));
    assert!(decode_error(r#"{"format_version": 1, "tests": []}"#).contains("--save-run"));
}

#[test]
fn a_run_with_an_id_or_place_out_of_range_is_refused() {
    let damages: [fn(&mut Run); 8] = [
        |run| run.functions.clear(),
        |run| run.contexts.clear(),
        |run| run.tests.clear(),
        |run| run.functions[0].place.file = FileId(99),
        |run| run.sites[0].place.line = 0,
        |run| run.sites[0].dominator = Some(SiteId(0)),
        |run| run.tests[0].hits[0].sites.push(SiteId(u32::MAX)),
        |run| run.tests[0].hits[0].contexts.push(ContextId(u32::MAX)),
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let mut run = saved_with_flows();
        damage(&mut run);
        assert!(decode_error(&encode(&run).unwrap()).contains("damaged"), "damage {index}");
    }
}

fn store_in(folder: &TempDir) -> RunStore {
    RunStore::in_folder(Utf8Path::from_path(folder.path()).unwrap())
}

/// Saves a run that has `label` as its digest.
fn add(store: &RunStore, label: &str) -> Utf8PathBuf {
    store.add(&encode(&Run { source_digest: label.into(), ..Run::default() }).unwrap()).unwrap()
}

#[test]
fn the_latest_wanted_run_is_found_past_a_damaged_one() {
    let folder = TempDir::new().unwrap();
    let store = store_in(&folder);
    let latest = |label: &str| store.latest(|run| run.source_digest == label).map(|run| run.source_digest);
    assert!(latest("first").unwrap_err().to_string().starts_with("there is no saved run in"));

    add(&store, "first");
    fs::write(add(&store, "second"), "damaged").unwrap();
    assert!(latest("first").unwrap_err().to_string().starts_with("cannot open the run"));

    add(&store, "third");
    assert_eq!(latest("first").unwrap(), "first");
    assert_eq!(latest("absent").unwrap(), "third");
    assert_eq!(store.runs().map(|run| run.source_digest).collect_vec(), ["third", "first"]);
}

#[test]
fn a_run_is_unfinished_from_its_start_until_it_is_saved() {
    let folder = TempDir::new().unwrap();
    let store = store_in(&folder);
    assert!(!store.has_unfinished_run());
    store.start_run().unwrap();
    assert!(store.has_unfinished_run());
    store.add(&encode(&saved()).unwrap()).unwrap();
    assert!(!store.has_unfinished_run());
}

#[test]
fn only_the_latest_runs_are_kept() {
    let folder = TempDir::new().unwrap();
    let store = store_in(&folder);
    let paths = (0..=MAX_RUNS).map(|_| add(&store, "run")).collect_vec();
    assert!(paths[0].ends_with("runs/0001.json"));
    assert_eq!(paths.iter().positions(|path| !path.exists()).collect_vec(), [0]);
}
