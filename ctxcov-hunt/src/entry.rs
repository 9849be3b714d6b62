//! What a woven method calls with its object. This code is compiled for each of the user's types, so it does little.

use crate::activity::{self, Entered};
use crate::detect;
use crate::laws::comparison;
use crate::marker::{Markers, Written};
use crate::offer::{Kind, Offer};
use crate::visitor::Visitor;
use ctxcov_runtime::probes::Frame;
use std::any::type_name;

/// Offers the object of a method.
#[inline(always)]
pub fn offer<T: ?Sized>(entered: &Entered, frame: Frame, object: &T) {
    offer_any(entered, frame, object, None, None);
}

/// Offers the object of a method of the workspace's own trait. `visit_trait` has the trait's provided methods.
#[inline(always)]
pub fn offer_to_trait<T: ?Sized>(entered: &Entered, frame: Frame, object: &T, visit_trait: fn(&T, &mut Visitor)) {
    offer_any(entered, frame, object, None, Some(visit_trait));
}

/// Offers both sides of a comparison.
#[inline(always)]
pub fn offer_pair<T: ?Sized>(entered: &Entered, frame: Frame, object: &T, other: &T) {
    offer_any(entered, frame, object, Some(other), None);
}

/// Offers both sides of a comparison whose left side is of the workspace's type, and whose right may be of another.
pub fn offer_mixed<T: ?Sized, U: ?Sized>(entered: &Entered, frame: Frame, own: &T, other: &U) {
    let of_same_type = detect::as_same_type::<T, U>(other);
    offer_any(entered, frame, own, of_same_type, None);
    if of_same_type.is_none() && entered.is_outermost() {
        let offer = Offer {
            type_name: type_name::<(&T, &U)>(),
            written: &const { Written::both_ways::<T, U>() },
            kind: Kind::Pair,
            visit: &|visitor| visitor.mixed_pair(own, other),
            keep: &|| comparison::mixed::keep_clones(own, other),
        };
        offer.consider(frame);
    }
}

/// As [`offer_mixed`], for an impl that has the workspace's type on the right, as `PartialEq<Name> for str` has.
pub fn offer_reversed<U: ?Sized, T: ?Sized>(entered: &Entered, frame: Frame, other: &U, own: &T) {
    if detect::as_same_type::<T, U>(other).is_some() {
        offer_mixed(entered, frame, other, own);
    } else if entered.is_outermost() {
        // One of that type's methods may have made the comparison, halfway through a change.
        offer_mixed(&activity::enter::<T>(0), frame, own, other);
    }
}

fn offer_any<T: ?Sized>(
    entered: &Entered,
    frame: Frame,
    object: &T,
    other: Option<&T>,
    visit_trait: Option<fn(&T, &mut Visitor)>,
) {
    if !entered.is_outermost() {
        return;
    }
    let visit = |visitor: &mut Visitor| {
        visitor.object(object, other);
        let mut number = 0;
        while let Some(marker) = Markers::<T>::ALL.0.get(number) {
            if let Some(marker) = marker {
                (marker.visit)(object, visitor);
            }
            number += 1;
        }
        if let Some(visit_trait) = visit_trait {
            visit_trait(object, visitor);
        }
    };
    let keep = || comparison::keep_clones(object, other);
    let kind = if other.is_some() { Kind::Pair } else { Kind::Single };
    Offer { type_name: type_name::<T>(), written: &Markers::<T>::WRITTEN, kind, visit: &visit, keep: &keep }
        .consider(frame);
}
