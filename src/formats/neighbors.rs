//! The specs that are one likely mistake away from a given one, which `verify` tries when that fails.

use std::fmt::{self, Write};

use crate::base::names::Named;
use crate::frames::{Resize, Spec};
use crate::kernel::weights::{Filter, Library};

/// A sentence that says which changes make `spec` pass, or nothing if none does. `passes` must refuse an invalid spec.
///
/// Several conventions can give the same numbers, so it names them all. `like` and `filter` are changed together only
/// if no single change passes.
pub fn advice(spec: &Spec, passes: &mut dyn FnMut(&Spec) -> bool) -> String {
    let mut search = Search { spec, passes, advice: String::new() };
    for color in others(spec.color) {
        search.attempt(&|spec| spec.color = color, format_args!("`color`: '{color}'"));
    }
    for layout in others(spec.layout) {
        search.attempt(&|spec| spec.layout = layout, format_args!("`layout`: '{layout}'"));
    }
    for rounding in others(spec.rounding) {
        search.attempt(&|spec| spec.rounding = rounding, format_args!("`rounding`: '{rounding}'"));
    }
    if let Some(resize) = spec.resize {
        search.resizes(resize);
    }
    search.advice
}

fn others<T: Named + PartialEq>(given: T) -> impl Iterator<Item = T> {
    T::ALL.iter().copied().filter(move |&other| other != given)
}

struct Search<'a> {
    spec: &'a Spec,
    passes: &'a mut dyn FnMut(&Spec) -> bool,
    advice: String,
}

impl Search<'_> {
    /// Whether the spec passes after `change`, which is then added to the advice by its `name`.
    fn attempt(&mut self, change: &dyn Fn(&mut Spec), name: fmt::Arguments) -> bool {
        let mut neighbor = self.spec.clone();
        change(&mut neighbor);
        let passes = (self.passes)(&neighbor);
        if passes {
            let lead = if self.advice.is_empty() { ". It passes with" } else { ", or with" };
            write!(self.advice, "{lead} {name}").expect("a String takes any text");
        }
        passes
    }

    fn resize(&mut self, resize: Resize, name: fmt::Arguments) -> bool {
        self.attempt(&|spec| spec.resize = Some(resize), name)
    }

    fn resizes(&mut self, given: Resize) {
        let (antialias, align_corners) = (!given.convention().antialias, !given.align_corners);
        self.resize(Resize { antialias: Some(antialias), ..given }, format_args!("`resize.antialias`: {antialias}"));
        self.resize(Resize { align_corners, ..given }, format_args!("`resize.align_corners`: {align_corners}"));
        for filter in others(given.filter) {
            self.resize(Resize { filter, ..given }, format_args!("`resize.filter`: '{filter}'"));
        }
        for like in others(given.like) {
            self.library(given, like, given.filter, format_args!("`resize.like`: '{like}'"));
        }
        if self.advice.is_empty() {
            for (like, filter) in others(given.like).flat_map(|like| others(given.filter).map(move |to| (like, to))) {
                self.library(given, like, filter, format_args!("`resize.like`: '{like}' and `filter`: '{filter}'"));
            }
        }
    }

    /// Tries another library without the options of the given one. The `antialias` that it needs is part of the change.
    fn library(&mut self, given: Resize, like: Library, filter: Filter, name: fmt::Arguments) {
        let Resize { sizing, min_edge, snap, antialias, .. } = given;
        let antialias = antialias.filter(|_| like.takes_antialias());
        let resize = Resize { min_edge, snap, like, filter, antialias, ..Resize::new(sizing) };
        if !self.resize(resize, name) {
            let antialias = !resize.convention().antialias;
            self.resize(
                Resize { antialias: Some(antialias), ..resize },
                format_args!("{name} and `antialias`: {antialias}"),
            );
        }
    }
}
