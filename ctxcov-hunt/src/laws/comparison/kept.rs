//! Clones of the values that a test made earlier, so that a later value has others to be compared with.

use crate::guarded;
use std::any::{Any, type_name};
use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// The latest so many values of a type are compared.
const MAX_VALUES: usize = 10;

thread_local! {
    /// Nothing here is ever dropped, since a destructor might do what the test does not expect.
    static KEPT: ManuallyDrop<RefCell<Vec<&'static dyn Any>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

optional! {
    pub fn keep_clone<T: ?Sized>(value: &T) -> () where [T: Clone + 'static] {
        if can_outlive_its_scope(type_name::<T>()) {
            let clone: &'static T = Box::leak(Box::new(value.clone()));
            KEPT.with(|kept| kept.borrow_mut().push(clone));
        }
    }

    fn add_clones<T: ?Sized>(values: &mut Vec<&T>) -> () where [T: Clone + 'static] {
        let all = KEPT.with(|kept| kept.borrow().clone());
        values.extend(all.into_iter().rev().filter_map(|value| value.downcast_ref::<T>()).take(MAX_VALUES));
    }

    fn default_box<T: ?Sized>() -> Box<T> where [T: Default] { Box::default() }
}

/// Adds the kept values of the type, and its default.
pub fn add_to<T: ?Sized>(values: &mut Vec<&T>) {
    add_clones(values);
    guarded::run(&mut || values.extend(default_box::<T>().map(|value| &*Box::leak(value)))).ok();
}

/// Specialization ignores the bound `'static`, so only the type's name shows whether a clone could dangle.
fn can_outlive_its_scope(name: &str) -> bool {
    struct Borrows<'a>(#[allow(dead_code)] &'a ());
    // Before Rust 1.91, a name leaves the lifetimes out.
    let names_show_lifetimes = type_name::<Borrows>().contains('\'');
    // A closure, a trait object or a raw pointer may borrow though its name has no lifetime.
    names_show_lifetimes && !name.contains(['\'', '&', '*', '{']) && !name.contains("dyn ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::borrow::Cow;

    fn values_after_keeping<T: std::fmt::Debug>(kept: impl IntoIterator<Item = T>) -> String {
        kept.into_iter().for_each(|value| _ = keep_clone(&value));
        let mut values = Vec::<&T>::new();
        add_to(&mut values);
        format!("{values:?}")
    }

    #[test]
    fn the_latest_values_of_each_type_are_kept_and_its_default_is_added() {
        assert_eq!(values_after_keeping(['a']), "['a', '\\0']");
        assert_eq!(values_after_keeping(1..=12), "[12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 0]");
    }

    #[test]
    fn a_value_that_borrows_is_not_kept() {
        let local = String::from("local");
        assert_eq!(values_after_keeping([Cow::from(&local)]), r#"[""]"#);
        assert_eq!(values_after_keeping([Some(local.as_str())]), "[None]");
    }
}
