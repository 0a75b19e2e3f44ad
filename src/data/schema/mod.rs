//! The rules language, and the other definitions that files hold.
//!
//! These types are the file schema. Add fields with defaults; never rename or remove one.

mod action;
mod catalog;
mod creature;
mod cue;
mod dialect;
mod effect;
mod expression;
mod feature;
mod formula;
mod ground;
mod modifier;
mod outcome;
mod place;
mod skill;
mod statistic;
mod syntax;
mod tactics;
mod terms;
mod timing;
mod uses;
mod weapon;
mod whom;

pub use action::{ActionDef, AttackRoll, Interruption, Needs, Skill, Wear};
pub use catalog::{Catalog, Word};
pub use creature::{AQUATIC, Casting, ClassDef, CreatureDef, Progression, Regeneration, ResistDef};
pub use cue::{Cue, Stage, Stages};
pub(crate) use dialect::sparse;
pub use dialect::{is_default, ron_dialect};
pub use effect::{EffectDef, Moment, Stacking, Ward};
pub use expression::{
    CREATURE_TYPES, Counter, Detail, Measure, Node, Operator, Role, State, TESTED_TAGS, THAT_EFFECT, THAT_TYPE,
};
pub use feature::FeatureDef;
pub use formula::{DamageDice, Formula};
pub use ground::{
    Cover, DoorState, Ground, Light, MAX_WALLS, MapDef, Outline, PatchDef, Senses, Wall, WallDef, WallKind,
};
pub use modifier::{Modifier, Verdict};
pub use outcome::{Branch, CheckDef, Contest, HpPool, Outcome, SaveDef, Summons, Trigger, ZoneDef};
pub use place::{Area, RoomDef};
pub use skill::SkillName;
pub use statistic::{Ability, Against, Challenge, Kind, Material, Resistance, Size, Stat, StatSet, proficiency_at};
pub use syntax::Expr;
pub use tactics::{Deed, Expertise, Priorities, Priority, TacticsDef, Targeting};
pub use terms::{Application, Destination, Transformation, Until, ZoneMove};
pub use timing::{Charge, Combo, During, EVERY_ACTION, Projectile, Stretch, Swing, Window};
pub use uses::{Activation, Rest, Uses};
pub use weapon::WeaponDef;
pub use whom::{Pick, Ranking, Whom};
