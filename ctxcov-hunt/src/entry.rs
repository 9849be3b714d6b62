//! What a woven method calls with its object. This code is compiled for each of the user's types, so it does little.

use crate::activity::Entered;
use crate::laws::comparison;
use crate::marker::Markers;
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
