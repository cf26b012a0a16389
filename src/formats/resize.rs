//! The `resize` of a spec.

use super::field::Field;
use super::geometry::read_size;
use super::json::{Json, ToJson};
use super::keys::{Direction, Group, Keys};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::names::named_enum;
use crate::frames::{BoxRule, Resize, Sizing, Snap};

pub fn resize_keys(resize: &mut Resize, keys: &mut Keys<impl Direction>) {
    keys.group(&mut resize.sizing, read_sizing, write_sizing);
    keys.key("minEdge", &mut resize.min_edge, Field::side);
    let is_original = resize.sizing == Sizing::Original;
    // JSON has no resize that leaves the size alone, other than by rounding it to a multiple of 1.
    keys.group(&mut resize.snap, read_snap, |snap| write_snap(snap.or(is_original.then_some(Snap::Up(1)))));
    if is_original && resize.snap.is_none() {
        // With no rule at all, the error asks for the commonest one. Only a box rule that may not scale has `upscale`.
        keys.check(|resize| match resize.member("upscale")?.is_given() {
            true => Ok(()),
            false => resize.size(limits::SIDE).map(drop),
        });
    }
    keys.key("like", &mut resize.like, Field::choice);
    keys.key("filter", &mut resize.filter, Field::choice);
    keys.optional("antialias", &mut resize.antialias, Field::flag);
    keys.key("alignCorners", &mut resize.align_corners, Field::flag);
    keys.optional("blur", &mut resize.blur, Field::choice);
    keys.key("round", &mut resize.round, Field::flag);
    keys.key("areaToShrink", &mut resize.area_to_shrink, Field::flag);
}

named_enum! {
    /// The keys that choose a [`Sizing`].
    pub enum SizingKey {
        Width = "width",
        Height = "height",
        ShortestEdge = "shortestEdge",
        MaxLongestEdge = "maxLongestEdge",
        Halves = "halves",
        LongestEdge = "longestEdge",
        Truncate = "truncate",
        Fit = "fit",
        Cover = "cover",
        Upscale = "upscale",
        Downscale = "downscale",
        Shrink = "shrink",
        Near = "near",
        KeepAspectRatio = "keepAspectRatio",
        MinArea = "minArea",
        MaxArea = "maxArea",
        Frames = "frames",
        MultipleOf = "multipleOf",
    }
}

fn read_sizing(keys: &Group<SizingKey>) -> Result<Sizing> {
    use SizingKey::*;
    if keys.is_empty() {
        return Ok(Sizing::Original);
    }
    let multiple_of = keys[MultipleOf].count_or(1, 1, limits::SIDE)?;
    let (sizing, form): (_, &[_]) = if keys[ShortestEdge].is_given() {
        let (length, max_longest_edge) = (keys[ShortestEdge].side()?, keys[MaxLongestEdge].optional(Field::side)?);
        match keys[Halves].optional(Field::choice)? {
            Some(halves) => (
                Sizing::NearestShortestEdge { length, max_longest_edge, halves },
                &[ShortestEdge, MaxLongestEdge, Halves],
            ),
            None => (
                Sizing::ShortestEdge { length, max_longest_edge, multiple_of },
                &[ShortestEdge, MaxLongestEdge, MultipleOf],
            ),
        }
    } else if keys[LongestEdge].is_given() {
        let rule = if keys[Truncate].flag_or(false)? { Sizing::TruncatedLongestEdge } else { Sizing::LongestEdge };
        (rule(keys[LongestEdge].side()?), &[LongestEdge, Truncate])
    } else if keys[Fit].is_given() {
        (read_box_rule(keys, Fit)?.sizing(), &[Fit, Upscale, Downscale])
    } else if keys[Shrink].is_given() {
        (Sizing::Shrink(read_size(&keys[Shrink])?), &[Shrink])
    } else if keys[Cover].is_given() {
        (read_box_rule(keys, Cover)?.sizing(), &[Cover, Upscale, Downscale])
    } else if keys[Near].is_given() {
        let (target, keep_aspect_ratio) = (read_size(&keys[Near])?, keys[KeepAspectRatio].flag_or(false)?);
        (Sizing::Near { target, keep_aspect_ratio, multiple_of }, &[Near, KeepAspectRatio, MultipleOf])
    } else if keys[MaxArea].is_given() {
        let (min, max) = (keys[MinArea].count_or(0, 0, limits::BYTES)?, keys[MaxArea].count(1, limits::BYTES)?);
        let frames = keys[Frames].count_or(1, 1, 2 * limits::BATCH)?;
        (Sizing::Area { min, max, multiple_of, frames }, &[MaxArea, MinArea, Frames, MultipleOf])
    } else {
        match (keys[Width].is_given(), keys[Height].is_given()) {
            (true, false) => (Sizing::Width(keys[Width].side()?), &[Width]),
            (false, true) => (Sizing::Height(keys[Height].side()?), &[Height]),
            _ => (Sizing::Stretch(Size::new(keys[Width].side()?, keys[Height].side()?)), &[Width, Height]),
        }
    };
    keys.check_form(form).map(|()| sizing)
}

/// `key` is `fit` or `cover`.
fn read_box_rule(keys: &Group<SizingKey>, key: SizingKey) -> Result<BoxRule> {
    Ok(BoxRule {
        bounds: read_size(&keys[key])?,
        covers: key == SizingKey::Cover,
        upscale: keys[SizingKey::Upscale].flag_or(true)?,
        downscale: keys[SizingKey::Downscale].flag_or(true)?,
    })
}

fn write_box_rule(BoxRule { bounds, covers, upscale, downscale }: BoxRule) -> Vec<(SizingKey, Json)> {
    use SizingKey::*;
    let key = if covers { Cover } else { Fit };
    vec![(key, bounds.to_json()), (Upscale, upscale.to_json()), (Downscale, downscale.to_json())]
}

fn write_sizing(sizing: &Sizing) -> Vec<(SizingKey, Json)> {
    use SizingKey::*;
    let shortest_edge = |length: &usize, max_longest_edge: &Option<usize>, rounding| {
        let longest = max_longest_edge.map(|longest| (MaxLongestEdge, longest.to_json()));
        [Some((ShortestEdge, length.to_json())), longest, Some(rounding)].into_iter().flatten().collect()
    };
    match sizing {
        Sizing::Original => Vec::new(),
        Sizing::Stretch(size) => vec![(Width, size.width.to_json()), (Height, size.height.to_json())],
        Sizing::Width(width) => vec![(Width, width.to_json())],
        Sizing::Height(height) => vec![(Height, height.to_json())],
        Sizing::ShortestEdge { length, max_longest_edge, multiple_of } => {
            shortest_edge(length, max_longest_edge, (MultipleOf, multiple_of.to_json()))
        }
        Sizing::NearestShortestEdge { length, max_longest_edge, halves } => {
            shortest_edge(length, max_longest_edge, (Halves, halves.to_json()))
        }
        Sizing::LongestEdge(length) => vec![(LongestEdge, length.to_json())],
        Sizing::TruncatedLongestEdge(length) => vec![(LongestEdge, length.to_json()), (Truncate, true.to_json())],
        Sizing::Fit { .. }
        | Sizing::UpscaleToFit(_)
        | Sizing::Cover(_)
        | Sizing::UpscaleToCover(_)
        | Sizing::DownscaleToCover(_) => sizing.box_rule().map(write_box_rule).unwrap_or_default(),
        Sizing::Shrink(bounds) => vec![(Shrink, bounds.to_json())],
        Sizing::Near { target, keep_aspect_ratio, multiple_of } => {
            vec![
                (Near, target.to_json()),
                (KeepAspectRatio, keep_aspect_ratio.to_json()),
                (MultipleOf, multiple_of.to_json()),
            ]
        }
        Sizing::Area { min, max, multiple_of, frames } => {
            [(MinArea, min), (MaxArea, max), (Frames, frames), (MultipleOf, multiple_of)]
                .map(|(key, count)| (key, count.to_json()))
                .into()
        }
    }
}

named_enum! {
    /// The keys that choose a [`Snap`].
    pub enum SnapKey {
        Up = "roundUpTo",
        Down = "roundDownTo",
        Nearest = "roundTo",
    }
}

fn read_snap(keys: &Group<SnapKey>) -> Result<Option<Snap>> {
    use SnapKey::*;
    let snaps = [(Up, Snap::Up as fn(usize) -> Snap), (Down, Snap::Down), (Nearest, Snap::Nearest)];
    let mut given = snaps.into_iter().filter(|&(key, _)| keys[key].is_given());
    match (given.next(), given.next()) {
        (Some((key, _)), Some((other, _))) => Err(keys[other].must_be(&format_args!("left out beside {key}"))),
        (first, _) => first.map(|(key, snap)| keys[key].side().map(snap)).transpose(),
    }
}

fn write_snap(snap: Option<Snap>) -> Vec<(SnapKey, Json)> {
    match snap {
        Some(Snap::Up(multiple)) => vec![(SnapKey::Up, multiple.to_json())],
        Some(Snap::Down(multiple)) => vec![(SnapKey::Down, multiple.to_json())],
        Some(Snap::Nearest(multiple)) => vec![(SnapKey::Nearest, multiple.to_json())],
        None => Vec::new(),
    }
}
