//! Enums whose variants have names, for configs and messages.

/// An enum whose variants have names in text.
///
/// ```
/// use tensorprep::{Matrix, Named};
///
/// assert_eq!(Matrix::named("bt601"), Some(Matrix::Bt601));
/// assert_eq!(Matrix::Bt709.name(), "bt709");
/// ```
pub trait Named: Copy + 'static {
    /// Every variant.
    const ALL: &'static [Self];
    /// The name of each, in the same order.
    const NAMES: &'static [&'static str];

    /// This variant's name.
    fn name(self) -> &'static str;

    /// The variant that has this name.
    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.name() == name)
    }
}

/// Declares a public enum with `Variant = "name"` for each variant, and implements [`Named`] and `Display` for it.
macro_rules! named_enum {
    ($(#[$attribute:meta])* pub enum $enum:ident { $($(#[$inner:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $enum {
            $($(#[$inner])* $variant,)+
        }

        impl $crate::base::names::Named for $enum {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const NAMES: &'static [&'static str] = &[$($name),+];

            fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::base::names::Named::name(*self))
            }
        }
    };
}
pub(crate) use named_enum;
