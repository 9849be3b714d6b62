//! Reads the compiler errors that woven code raises on purpose, when one of the subcommand's guesses is wrong.

use ctxcov_protocol::directive::RejectedTrait;
use ctxcov_protocol::ids::{ClaimId, ItemId};
use ctxcov_protocol::names;
use ctxcov_runtime::probes::{WRONG_STATES_MESSAGE, WRONG_TYPE_MESSAGE};
use itertools::Itertools;

/// What an error says about woven code.
#[derive(Debug, PartialEq, Eq)]
pub enum WeavingError<'a> {
    /// An impl overrides the hidden method of a trait that it does not implement.
    WrongTrait(RejectedTrait),
    /// An impl is not for the annotated type that was guessed.
    WrongType(ClaimId),
    /// A state, or one component of it, is not of the enum `guessed`.
    WrongStates { component: ItemId, guessed: ItemId, returned: &'a str },
    /// The macro could not append to its manifest.
    CannotWrite { reason: &'a str },
}

impl<'a> WeavingError<'a> {
    /// `None` for any other error.
    pub fn parse(message: &'a str) -> Option<Self> {
        if let Some(reason) = message.strip_prefix(names::CANNOT_WRITE) {
            return Some(Self::CannotWrite { reason });
        }
        if let Some(claim) = arguments(WRONG_TYPE_MESSAGE, message) {
            return Some(Self::WrongType(ClaimId(claim.parse().ok()?)));
        }
        if let Some(arguments) = arguments(WRONG_STATES_MESSAGE, message) {
            let (component, guessed, returned) = arguments.splitn(3, ' ').collect_tuple()?;
            let component = ItemId(component.parse().ok()?);
            let guessed = ItemId(guessed.parse().ok()?);
            return Some(Self::WrongStates { component, guessed, returned });
        }
        wrong_trait(message).map(Self::WrongTrait)
    }
}

/// Whether an error, as rustc renders it, is about the probe that calls a state function.
pub fn mentions_state_probe(rendered: &str) -> bool {
    rendered.contains("ReadState")
}

/// Whether an error, as rustc renders it, is about the probe that asks which impl is running.
pub fn mentions_implementor_probe(rendered: &str) -> bool {
    let mentions_hidden_method = |before: &str| rendered.contains(&format!("{before}{}", names::HIDDEN_PREFIX));
    mentions_hidden_method("::") || mentions_hidden_method("`") || rendered.contains("probes::implementor")
}

/// The rest of `message` after the fixed start of `template`. For `"wrong {id}"` and `"wrong 7"`, it is `"7"`.
fn arguments<'a>(template: &str, message: &'a str) -> Option<&'a str> {
    let (prefix, _) = template.split_once('{')?;
    message.strip_prefix(prefix)
}

/// Reads rustc's E0407, such as "method `__ctxcov_7` is not a member of trait `$crate::Store<T>`".
fn wrong_trait(message: &str) -> Option<RejectedTrait> {
    let quoted = message.strip_prefix("method `")?.strip_suffix('`')?;
    let (method, path) = quoted.split_once("` is not a member of trait `")?;
    let path = path.trim_start_matches('$').trim_start_matches("::");
    let without_arguments = path.split('<').next()?.replace(' ', "");
    Some(RejectedTrait { id: names::trait_of_impl_id_method(method)?, path: without_arguments })
}

#[cfg(test)]
mod tests {
    use super::*;
    use ctxcov_runtime::probes::StateName;

    #[test]
    fn each_message_of_the_runtime_and_the_macro_is_read_back() {
        let wrong_type = WRONG_TYPE_MESSAGE.replace("{CLAIM}", "7");
        assert_eq!(WeavingError::parse(&wrong_type), Some(WeavingError::WrongType(ClaimId(7))));

        let returned = "Option<(u8, u8)>";
        let wrong_states =
            WRONG_STATES_MESSAGE.replace("{COMPONENT}", "2").replace("{ENUM}", "3").replace("{Self}", returned);
        let expected = WeavingError::WrongStates { component: ItemId(2), guessed: ItemId(3), returned };
        assert_eq!(WeavingError::parse(&wrong_states), Some(expected));

        let cannot_write = format!("{}disk full", names::CANNOT_WRITE);
        assert_eq!(WeavingError::parse(&cannot_write), Some(WeavingError::CannotWrite { reason: "disk full" }));
    }

    #[test]
    fn a_wrong_trait_is_named_as_the_macro_would_spell_it() {
        for (printed, path) in [("$crate::Store<T>", "crate::Store"), ("::other :: Store", "other::Store")] {
            let message = format!("method `{}` is not a member of trait `{printed}`", names::impl_id_method(ItemId(7)));
            let expected = RejectedTrait { id: ItemId(7), path: path.to_owned() };
            assert_eq!(WeavingError::parse(&message), Some(WeavingError::WrongTrait(expected)));
        }
    }

    #[test]
    fn the_users_own_errors_are_not_ours() {
        assert_eq!(WeavingError::parse("method `pop` is not a member of trait `Store`"), None);
        assert_eq!(WeavingError::parse("mismatched types"), None);
    }

    #[test]
    fn the_runtime_takes_strings_and_booleans_under_the_ids_that_stand_for_them() {
        assert_eq!(StateName::<2, { ItemId::STRING_STATES.0 }>::ctxcov_name("idle"), Some("idle"));
        assert_eq!(StateName::<2, { ItemId::BOOL_STATES.0 }>::ctxcov_name(&true), Some("true"));
    }
}
