//! What `--infer-states` would do, or could not.

use super::builder::RunBuilder;
use super::compiled::Compiled;
use super::functions::MeasuredCopy;
use super::names::{self, Naming};
use crate::build::weaving::Corrections;
use crate::run::InferableType;
use crate::states;
use ctxcov_protocol::manifest::Measured;
use itertools::Itertools;
use std::collections::HashSet;

pub fn add(compiled: &Compiled, corrections: &Corrections, measured: &[MeasuredCopy], builder: &mut RunBuilder) {
    let sources = compiled.sources;
    let plan = &compiled.woven.plan;
    let types = &plan.guesses.types;
    if plan.features.infer_states {
        for (declaration, id) in &plan.guesses.ids {
            let cause = match corrections.rejected.inferences.get(id) {
                Some(error) => format!("the code that reads them does not compile ({error})"),
                None if plan.guesses.state_type(*id).is_none() && states::fill_could_deadlock(types, *declaration) => {
                    "it calls its own methods while it holds a lock; give it a state function with `try_lock`"
                        .to_owned()
                }
                None => continue,
            };
            let name = sources[*declaration].name.known().unwrap_or_default();
            let reason = format!("`{name}` has no inferred states: {cause}");
            builder.note(sources.keyword(*declaration), Measured::Partly, reason);
        }
        return;
    }

    // A type is in this build if one of its methods is.
    let compiled_functions: HashSet<_> = measured.iter().map(|copy| copy.declaration).collect();
    let is_compiled = |id| types.methods(id).iter().any(|method| compiled_functions.contains(method));
    let inferable = plan
        .guesses
        .ids
        .keys()
        .copied()
        .filter(|id| is_compiled(*id) && states::infer(types, *id).is_some())
        .collect_vec();
    let naming = |id: &_| {
        Naming::simple(compiled.module_at(sources.keyword(*id)), sources[*id].name.known().unwrap_or_default())
    };
    for (id, name) in inferable.iter().zip(names::shortest(&inferable.iter().map(naming).collect_vec())) {
        let file = &sources[id.file];
        let line = file.tokens.text.line_of(sources.keyword(*id).offset);
        let inferable = InferableType {
            name,
            file: builder.path_of(id.file).into_string(),
            line,
            package: file.package().to_owned(),
        };
        builder.assembler.run.inferable_types.push(inferable);
    }
    builder.assembler.run.inferable_types.sort();
}
