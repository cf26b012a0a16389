//! The specs that are one likely mistake away from a given one, which `verify` tries when that fails.

use std::fmt::{self, Write};

use crate::base::names::Named;
use crate::frames::{Gray, Resize, Spec};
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
    if let Some(gray) = spec.graying() {
        search.grays(gray);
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

    fn grays(&mut self, given: Gray) {
        let after_resize = !given.after_resize;
        let gray = Some(Gray { after_resize, ..given });
        self.attempt(&|spec| spec.gray = gray, format_args!("`gray.after_resize`: {after_resize}"));
        // The two that are left out have no grey of their own.
        for like in others(given.like).filter(|like| !matches!(like, Library::Pillow12 | Library::Tensorflow1)) {
            self.attempt(&|spec| spec.gray = Some(Gray { like, ..given }), format_args!("`gray.like`: '{like}'"));
        }
    }

    fn resize(&mut self, resize: Resize, name: fmt::Arguments) -> bool {
        self.attempt(&|spec| spec.resize = Some(resize), name)
    }

    fn resizes(&mut self, given: Resize) {
        let (antialias, align_corners, round) = (!given.convention().antialias, !given.align_corners, !given.round);
        self.resize(Resize { antialias: Some(antialias), ..given }, format_args!("`resize.antialias`: {antialias}"));
        self.resize(Resize { align_corners, ..given }, format_args!("`resize.align_corners`: {align_corners}"));
        self.resize(Resize { round, ..given }, format_args!("`resize.round`: {round}"));
        for filter in others(given.filter) {
            self.resize(Resize { filter, ..given }, format_args!("`resize.filter`: '{filter}'"));
        }
        for like in others(given.like) {
            self.library(given, like, given.filter, format_args!("`resize.like`: '{like}'"));
        }
        if !self.advice.is_empty() {
            return;
        }
        for &like in Library::ALL {
            for filter in others(given.filter) {
                self.library(given, like, filter, format_args!("`resize.like`: '{like}' and `filter`: '{filter}'"));
            }
        }
    }

    /// Tries a library without the given options, which were another's. The `antialias` that it needs is part of the
    /// change.
    fn library(&mut self, given: Resize, like: Library, filter: Filter, name: fmt::Arguments) {
        let plain = Resize { min_edge: given.min_edge, snap: given.snap, like, filter, ..Resize::new(given.sizing) };
        let Resize { antialias, align_corners, blur, round, area_to_shrink, .. } = given;
        let has_options = antialias.is_some() || align_corners || blur.is_some() || round || area_to_shrink;
        let rest = if has_options { " and no other option" } else { "" };
        if !self.resize(plain, format_args!("{name}{rest}")) {
            let antialias = !plain.convention().antialias;
            let toggled = Resize { antialias: Some(antialias), ..plain };
            self.resize(toggled, format_args!("{name} and `antialias`: {antialias}{rest}"));
        }
    }
}
