use crate::annotation::*;
use crate::directive::*;
use crate::environment::*;
use crate::ids::*;
use crate::known_macros::{AddedTokens, Input, KnownMacro, Mutation};
use crate::manifest::{self, *};
use crate::names;
use crate::states::{StateSet, StateSource};
use crate::wire::Wire;
use proptest::prelude::*;
use std::fmt::Debug;

#[track_caller]
fn check_round_trip<T: Wire + PartialEq + Debug>(value: T) {
    let text = value.encode();
    assert!(!text.contains(['"', '\\', '\n', '\r']), "{text} cannot stand in a string literal");
    assert_eq!(T::decode(&text), Ok(value));
}

fn decode_error<T: Wire + Debug>(text: &str) -> String {
    T::decode(text).unwrap_err().to_string()
}

fn place() -> Place {
    Place { file: "src/my crate/größe.rs".into(), line: 3, column: 7 }
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

/// A function in which no field has its default value, so that the encoding omits none.
fn function() -> Function {
    let site = |kind: &SiteKind| Site {
        kind: *kind,
        slot: 1,
        file: 1,
        line: 2,
        column: 3,
        deferred: true,
        dominator: 4,
        repetition: 5,
    };
    let skipped = |kind: &PairingKind| SkippedPairing { kind: *kind, name: Some("it's 100% \"full\"".into()) };
    Function {
        key: FunctionKey(u64::MAX),
        name: "pop".into(),
        name_place: place(),
        body_place: place(),
        owner: Some("Stack<'a, (T, [u8; 2])>".into()),
        owner_place: Some(place()),
        implemented_trait: Some("Iterator".into()),
        has_receiver: true,
        has_visibility: true,
        provided_by: Some(ItemId(2)),
        records_implementor: true,
        state_type: Some(ItemId(3)),
        records_state: true,
        records_private_state: true,
        hides_transitions: true,
        expanded_as: Some(ExpandedFunctionId(7)),
        decisions: vec![Decision {
            operands: vec![Operand { slot: 1, if_true: Next::Operand(1), if_false: Next::Outcome(false) }],
        }],
        roles: Some(Vec::new()),
        context: Some(ContextFunction { id: ContextFunctionId(6), name: "mode".into(), values: Some(strings(&[""])) }),
        skipped_pairings: PairingKind::ALL.iter().map(skipped).collect(),
        closures_know_instance: true,
        flows: Some(Flows {
            results: vec![0, 1],
            receivers: vec![Receiver { slot: 2, constructors: vec![1], calls: strings(&["", "Self::next"]) }],
        }),
        uncallable: Some(Uncallable::Generic),
        files: strings(&["a.rs", "b.rs"]),
        sites: SiteKind::ALL.iter().map(site).collect(),
    }
}

#[test]
fn every_kind_of_record_survives_a_manifest() {
    let records = [
        Record::Function(Box::new(function())),
        Record::Trait(Trait { id: ItemId(2), name: "Store".into(), place: place(), bounded_methods: strings(&["a"]) }),
        Record::Impl(Impl {
            id: ImplId(7),
            trait_id: ItemId(2),
            implemented_trait: "Store".into(),
            owner: "Disk".into(),
            owner_place: place(),
            place: place(),
            methods: strings(&["get"]),
            calls_macros: true,
            skipped: strings(&["Disk"]),
        }),
        Record::StandardImpl(StandardImpl {
            id: ImplId(8),
            implemented: crate::standard_traits::StandardTrait::Borrow,
            written_trait: "Borrow<[u8]>".into(),
            owner: "Name".into(),
            subject: "Name".into(),
            owner_place: place(),
            place: place(),
            has_marker: true,
        }),
        Record::StateType(StateType {
            id: ItemId(3),
            name: "Stack".into(),
            place: place(),
            annotations: vec![StateAnnotation {
                name: Some("fill".into()),
                place: place(),
                values: Some(strings(&["two\nlines"])),
            }],
        }),
        Record::Transitions(Transitions {
            type_place: place(),
            set_name: Some("fill".into()),
            list: vec![Transition { from: strings(&["A", "true"]), to: strings(&["B", "true"]), place: place() }],
        }),
        Record::Enum(Enum { id: ItemId(6), variants: vec![Variant { name: "Full".into(), place: place() }] }),
        Record::StateReader(ItemId(3)),
        Record::Note(Note { place: place(), measured: Measured::Partly, reason: "a \\ and a\r\nline".into() }),
        Record::NotWoven(place()),
        Record::Compiled(0),
    ];
    assert_eq!(manifest::decode(&manifest::encode(&records)).unwrap(), records);
}

#[test]
fn a_directive_survives_a_string_literal() {
    let method = Directive {
        is_in_macro: true,
        for_function: FunctionDirective {
            disabled: DisabledProbes {
                transitions: true,
                dataflow: true,
                expressions: true,
                state: true,
                contexts: true,
                all: true,
            },
            quoting_macros: strings(&["check"]),
            reads_state_though_private: true,
            keeps_state: true,
            may_return_lock: true,
        },
        for_test_code: Some(TestCodeDirective { is_in_standard_impl: true, asserting_macros: Vec::new() }),
        ..Directive::default()
    };
    let set = |source: &StateSource| StateSet {
        id: ItemId(7),
        source: *source,
        name: "fill".into(),
        enums: vec![ItemId::BOOL_STATES],
    };
    let sets: Vec<_> = StateSource::ALL.iter().map(set).collect();
    let import = |name: &AnnotationName| AnnotationImport { alias: "alias".into(), annotation: *name };
    check_round_trip(Directive {
        declaration: Some(Declaration { id: ItemId(2), is_named_by_macro: true }),
        for_trait: TraitDirective { bound_checks: 2 },
        for_impl: ImplDirective {
            trait_guesses: vec![TraitGuess { written_name: "Store".into(), id: ItemId(2), bound_checks: 1 }],
            state_guesses: vec![StateGuess {
                written_name: "Stack".into(),
                id: ItemId(3),
                sets: sets.clone(),
                may_wait: true,
                is_inferred: true,
                counts_private_methods: true,
            }],
            rejected_traits: vec![RejectedTrait { id: ItemId(2), path: "other::Store".into() }],
            rejected_claims: vec![ClaimId(6)],
            has_own_trait: true,
            has_own_type: true,
        },
        for_type: TypeDirective { variants_are_states: true, skips_variant_checks: true, sets, is_inferred: true },
        weave_last: true,
        without_hunt: WithoutHunt { calls: true, all: true },
        postponed: Some(Postponed {
            item: ItemId(7),
            methods: vec![PostponedMethod { name: "get".into(), directive: method }],
        }),
        imports: AnnotationName::ALL.iter().map(import).collect(),
        ..Directive::default()
    });
}

#[test]
fn a_compilation_survives_an_environment_variable() {
    check_round_trip(Compilation {
        features: Features {
            auto_states: true,
            infer_states: true,
            mcdc: true,
            instances: true,
            assertions: true,
            dataflow: true,
            hunt: true,
        },
        cfg_options: strings(&["unix", "feature=\"std\""]),
        has_const_probes: true,
        only_marks: true,
    });
}

#[test]
fn an_expansion_is_read_though_its_path_has_spaces() {
    let expansion = crate::expansion::Expansion::parse("6 app::a 3 7 src/my crate/größe.rs").unwrap();
    assert_eq!((expansion.identity(), expansion.call), ("6 app::a 3".to_owned(), place()));
    assert_eq!(crate::expansion::Expansion::parse("6 app::a"), None);
}

#[test]
fn fields_that_hold_their_default_are_omitted() {
    assert_eq!(Directive::default().encode(), "()");
    assert_eq!(Directive::decode("()"), Ok(Directive::default()));
    let directive = Directive { for_trait: TraitDirective { bound_checks: 2 }, ..Directive::default() };
    assert_eq!(directive.encode(), "(for_trait=(bound_checks=2))");
}

#[test]
fn anything_unknown_is_an_error() {
    let cases = [
        (decode_error::<Site>("(kind=loop)"), "expected a variant of `SiteKind`, found `loop)`"),
        (decode_error::<Site>("(kind=arm color=3)"), "expected `)`, found `color=3)`"),
        (decode_error::<Site>("(slot=3)"), "expected the field `kind`, found `slot=3)`"),
        (decode_error::<Site>("(kind=arm slot=-1)"), "expected a `u32`, found `-1)`"),
        (decode_error::<Site>("(kind=arm) more"), "expected the end of the message, found `more`"),
        (decode_error::<Compilation>("(features=(branches=true))"), "expected `)`, found `branches=true))`"),
        (decode_error::<Record>("Macro:3"), "expected a variant of `Record`, found `Macro:3`"),
        (decode_error::<String>("'open"), "expected a closing `'`, found `open`"),
        (decode_error::<String>("'100%'"), "expected two hex digits after each `%`, found `100%`"),
    ];
    for (message, expected) in cases {
        assert_eq!(message, expected);
    }
}

#[test]
fn a_record_that_is_cut_short_is_an_error() {
    let text = Record::Function(Box::new(function())).encode();
    assert!(text.len() > 1000);
    for (length, _) in text.char_indices() {
        assert!(Record::decode(&text[..length]).is_err(), "{}", &text[..length]);
    }
}

#[test]
fn an_item_that_a_macro_names_has_an_id_for_each_name() {
    let declared = |is_named_by_macro| Directive {
        declaration: Some(Declaration { id: ItemId(6), is_named_by_macro }),
        ..Directive::default()
    };
    assert_eq!(declared(false).declared_id("Left"), Some(ItemId(6)));
    assert_eq!(declared(true).declared_id("Left"), Some(ItemId(6).with_name("Left")));
    assert_ne!(ItemId(6).with_name("Left"), ItemId(6).with_name("Right"));
    assert_eq!(Directive::default().declared_id("Left"), None);
}

#[test]
fn a_sites_id_wraps_around_as_in_woven_code() {
    assert_eq!(FunctionKey(u64::MAX).site_id(3), 2);
}

#[test]
fn hidden_names_lead_back_to_what_they_were_made_from() {
    assert_eq!(names::trait_of_impl_id_method(&names::impl_id_method(ItemId(42))), Some(ItemId(42)));
    assert_eq!(names::trait_of_impl_id_method("__ctxcov_42_static"), None);
    let forwarder = names::context_forwarder(ContextFunctionId(42), "lock__mode");
    assert_eq!(names::context_function_as_written(&format!("super::{forwarder}")), "lock__mode");
    assert_eq!(names::context_function_as_written("config::mode"), "config::mode");
}

#[test]
fn nothing_is_assumed_about_an_unknown_macro() {
    let cautious =
        KnownMacro { input: Input::Unknown, mutation: Mutation::AroundCall, added_tokens: AddedTokens::MayMatter };
    assert_eq!(KnownMacro::named("my_macro"), cautious);
    assert_ne!(KnownMacro::named("vec"), cautious);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_survives(texts in prop::collection::vec(prop::option::of("(?s)[-'%\"\\\\()\\[\\] =\n].{0,6}"), 0..4)) {
        check_round_trip(texts);
    }

    #[test]
    fn no_hash_is_a_reserved_id(description: u64) {
        prop_assert!(ItemId::of(description) > ItemId::NO_ENUM);
    }
}
