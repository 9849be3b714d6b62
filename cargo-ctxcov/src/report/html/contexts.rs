//! The page's list of contexts. `Context` in `page/types.d.ts` describes each.

use crate::report::wording;
use crate::run::{Context, ContextId, Run};
use itertools::Itertools;
use serde_json::{Value, json};

pub fn data(run: &Run) -> Vec<Value> {
    let by_name = run.contexts.iter().into_group_map_by(|context| &context.name);
    let contexts = run.contexts.iter().zip(0..).map(|(context, index)| {
        json!({
            "key": format!("{}:{}", context.kind.name(), context.path),
            "kind": context.kind,
            "name": context.name,
            "label": label(run, context, &by_name[&context.name]),
            "phrase": wording::in_context(run, ContextId(index)),
            "place": context.place.map(|place| json!({"file": place.file, "line": place.line})),
        })
    });
    contexts.collect()
}

/// The context's name, with the first detail that tells it from its `namesakes`, which include it.
fn label(run: &Run, context: &Context, namesakes: &[&Context]) -> String {
    let details_of = |each: &Context| {
        [each.owner.clone(), Some(each.kind.name().to_owned()), each.place.map(|place| run.location(place))]
    };
    if namesakes.len() == 1 {
        return context.name.clone();
    }
    let distinct = details_of(context).into_iter().enumerate().find_map(|(index, detail)| {
        let sharing = namesakes.iter().filter(|other| details_of(other)[index] == detail);
        let is_unique = sharing.take(2).count() == 1;
        detail.filter(|_| is_unique)
    });
    format!("{} ({})", context.name, distinct.as_ref().unwrap_or(&context.path))
}
