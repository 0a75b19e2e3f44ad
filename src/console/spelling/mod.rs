//! Requests as the command lines that make them.

mod ground;
mod maps;
mod table;

use std::{fmt::Display, path::Path as FilePath};

use crate::{
    console::words::{is_quote, quote, spell_name},
    data::schema::ron_dialect,
    rules::{
        creature::Secrecy,
        journal::Amendment,
        values::{RealDamage, TurnEdge},
    },
    session::{
        Attack, AttackInput, Condition, Damage, Enlist, Input, Path, React, Recruits, Request, Session, Setting,
        Source, Typing, Use,
    },
    units::{Amount, CreatureId, Point},
};

/// The line for `request`, with the names that the session's creatures have now. A batch takes several lines.
pub fn spell(session: &Session, request: &Request) -> String {
    Speller(session).request(request)
}

/// A command line being put together.
struct Text(String);

fn text(start: impl Into<String>) -> Text {
    Text(start.into())
}

impl Text {
    fn word(self, word: Option<impl Display>) -> Self {
        match word.map(|word| word.to_string()).filter(|word| !word.is_empty()) {
            Some(word) => Self(format!("{} {word}", self.0)),
            None => self,
        }
    }

    fn switch(self, name: &str, on: bool) -> Self {
        self.word(on.then(|| format!("--{name}")))
    }

    fn option(self, name: &str, value: Option<impl Display>) -> Self {
        self.switch(name, value.is_some()).word(value)
    }

    fn pairs(self, fields: &[Setting]) -> Self {
        fields.iter().fold(self, |line, (field, text)| line.word(Some(format!("{}={}", value(field), value(text)))))
    }

    fn input(self, input: &Input) -> Self {
        match input {
            Input::Flat(amount) => self.word(Some(amount)),
            Input::Roll(dice) => self.option("roll", Some(dice)),
            Input::Weapon => self.switch("roll", true),
            Input::Shown(amount) => self.option("roll", Some(amount)),
            Input::Total(amount) => self.option("total", Some(amount)),
            Input::ShowMods => self.switch("showmods", true),
        }
    }
}

/// Any text as one word.
pub fn value(text: &str) -> String {
    let is_plain = !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c == '=' || is_quote(c));
    if is_plain && !text.starts_with("--") && text != "#" {
        text.into()
    } else {
        quote(&text.replace(['\n', '\r'], " "))
    }
}

fn spot(point: Point) -> String {
    format!("{} {}", point.x, point.y)
}

fn totals(totals: &[Amount]) -> String {
    totals.iter().map(Amount::to_string).collect::<Vec<_>>().join(",")
}

fn file(command: &str, path: &FilePath) -> String {
    format!("{command} {}", value(&path.to_string_lossy()))
}

struct Speller<'a>(&'a Session);

impl Speller<'_> {
    /// A name with a space is quoted, so that no line can be split in two ways.
    fn name(&self, id: CreatureId) -> String {
        let name = self.0.names().true_name(id);
        if name.contains(' ') { quote(&name) } else { spell_name(&name) }
    }

    fn names(&self, ids: &[CreatureId]) -> String {
        ids.iter().map(|id| self.name(*id)).collect::<Vec<_>>().join(",")
    }

    fn source(&self, source: Source) -> Option<String> {
        match source {
            Source::Turn => None,
            Source::Nobody => Some("none".into()),
            Source::Creature(id) => Some(self.name(id)),
        }
    }

    fn passed(&self, passed: Option<&[CreatureId]>) -> Option<String> {
        passed.map(|ids| if ids.is_empty() { "none".into() } else { self.names(ids) })
    }

    fn path(&self, path: &Path) -> String {
        match path {
            Path::Creatures(ids, field) => format!("{}.{}", self.names(ids), value(field)),
            Path::Arena(path) => path.clone(),
        }
    }

    fn request(&self, request: &Request) -> String {
        let of = |command: &str, id: &CreatureId| text(format!("{command} {}", self.name(*id)));
        let of_all = |command: &str, ids: &[CreatureId]| text(format!("{command} {}", self.names(ids)));
        let line = match request {
            Request::New { name, fields } => text(format!("new {}", spell_name(name))).pairs(fields),
            Request::Delete(ids) => of_all("delete", ids),
            Request::Scale(ids, to) => of_all("scale", ids).word(Some(to)),
            Request::ClearDead => text("clear --dead"),
            Request::Move { who, to } => of("move", who).word(Some(spot(*to))),
            Request::Marker(point) => text("marker").word(Some(spot(*point))),
            Request::Arrange => text("arrange"),
            Request::Start => text("start"),
            Request::End => text("end"),
            Request::Status => text("status"),
            Request::Scoreboard => text("scoreboard"),
            Request::Log(count) => text("log").word(*count),
            Request::Summary => text("summary"),
            Request::Add(enlist) => self.enlist(enlist),
            Request::Remove(ids) => of_all("remove", ids),
            Request::Surprise(ids) => of_all("surprise", ids),
            Request::Conceal(ids, Secrecy::Visible) => of_all("reveal", ids),
            Request::Conceal(ids, secrecy) => of_all("hide", ids).switch("unseen", *secrecy == Secrecy::Unseen),
            Request::RollInitiative => text("rollforinitiative"),
            Request::SetInitiative(id, score) => of("initiative", id).word(Some(format!("set {score}"))),
            Request::InitiativeBefore(id, other) => of("initiative", id).word(Some(of("before", other).0)),
            Request::NextTurn => text("nextturn"),
            Request::EndTurn(id) => of("endturn", id),
            Request::GiveTurn(id) => of("turn", id),
            Request::Damage(damage) => self.damage(damage),
            Request::Heal { targets, input, by } => of_all("heal", targets).input(input).option("by", self.source(*by)),
            Request::TempHp(ids, amount) => of_all("temphp", ids).word(Some(amount)),
            Request::AdjustHp(id, amount) => of("adjust", id).word(Some(amount)),
            Request::Amend(hit, amendment) => {
                let command = if *amendment == Amendment::Halve { "halve" } else { "negate" };
                text(command).word(Some(hit.0))
            }
            Request::Mend { step, with } => self.mend(*step, with),
            Request::Set(path, new) => text(format!("set {} {}", self.path(path), value(new))),
            Request::Get(path) => text(format!("get {}", self.path(path))),
            Request::Expect(path, wanted) => text(format!("expect {} {}", self.path(path), value(wanted))),
            Request::Roll(dice) => text("roll").word(Some(dice)),
            Request::QueueDice(faces) => faces.iter().fold(text("dice"), |line, face| line.word(Some(face))),
            Request::ClearDice => text("dice clear"),
            Request::Seed(seed) => text("seed").word(Some(seed)),
            Request::Undo(steps) => text("undo").word(Some(steps)),
            Request::Redo(steps) => text("redo").word(Some(steps)),
            Request::History => text("history"),
            Request::Save(path) => text(file("save", path)),
            Request::Load(path) => text(file("load", path)),
            Request::Include(path) => text(file("include", path)),
            Request::Reload(path) => text(file("reload", path)),
            Request::Define(creature) => text("define").word(ron_dialect().to_string(creature).ok()),
            Request::View(audience) => text("view").word(Some(audience)),
            Request::Use(action) => self.action(action),
            Request::Effect { targets, effect, lasts } => {
                of_all("effect", targets).word(Some(spell_name(effect.as_str()))).option("for", *lasts)
            }
            Request::RemoveEffect(ids, effect) => {
                of_all("effect", ids).word(Some(spell_name(effect.as_str()))).switch("remove", true)
            }
            Request::Loot { body, to } => of("loot", body).option("to", Some(self.name(*to))),
            Request::Wait(time) => text("wait").word(Some(time)),
            Request::Auto(time) => text("auto").word(Some(time)),
            Request::Play(time) => text("play").word(Some(time)),
            Request::AutoTurn => text("auto turn"),
            Request::AutoSide(side) => text("auto side").word(Some(spell_name(side.as_str()))),
            Request::Steer(id, None) => of("steer", id).switch("release", true),
            Request::Steer(id, Some(pilot)) => of("steer", id)
                .option("heading", pilot.heading)
                .option("facing", pilot.facing)
                .option("lock", pilot.lock_on.map(|id| self.name(id)))
                .switch("block", pilot.blocking),
            Request::Rewind(time) => text("rewind").word(Some(time)),
            Request::Replay { seed, number, max_rounds } => {
                text("replay").word(Some(number)).option("seed", Some(seed)).option("max-rounds", Some(max_rounds))
            }
            Request::Attack(attack) => self.attack(attack),
            Request::SavingThrow { targets, ability, dc, adv, dis, face } => {
                let line = of_all("savingthrow", targets).word(Some(ability)).word(Some(dc));
                line.switch("adv", *adv).switch("dis", *dis).option("roll", *face)
            }
            Request::DeathSave(id, face) => of("deathsave", id).option("roll", *face),
            Request::Stabilize(id) => of("stabilize", id),
            Request::Condition(condition) => self.condition(condition),
            Request::Concentrate(id, label) => {
                of("concentrate", id).word(label.as_deref().map(quote)).switch("end", label.is_none())
            }
            Request::LegendaryResistance(id) => of("legendary", id).word(Some("resist")),
            Request::Answer(id, face) => of("answer", id).word(Some(face)),
            Request::RollAnswer(id) => of("answer", id).switch("auto", true),
            Request::Rest(rest) => text("rest").word(Some(rest)),
            Request::React(react) => self.react(react),
            Request::Pass(id) => text("pass").word(id.map(|id| self.name(id))),
            Request::Ready { who, action, slot, when } => of("ready", who)
                .word(Some(spell_name(action.as_str())))
                .option("slot", *slot)
                .option("when", (!when.is_empty()).then(|| value(when))),
            Request::Walk { who, to, force } => of("walk", who).word(Some(spot(*to))).switch("force", *force),
            Request::Player(who, deed) => text(self.request(&deed.plain(*who))),
            Request::AnswerDamage(given) => {
                text("answer").option("damage", Some(given.as_deref().map_or("roll".into(), totals)))
            }
            Request::Explain(path) => text(format!("explain {}", self.path(path))),
            Request::Ground(request) => self.ground(request),
            Request::Maps(request) => self.maps(request),
            Request::Table(request) => self.table(request),
            Request::Batch(requests) => {
                text(requests.iter().map(|one| self.request(one)).collect::<Vec<_>>().join("\n"))
            }
        };
        line.0
    }

    fn enlist(&self, enlist: &Enlist) -> Text {
        let add = text("add");
        let line = match &enlist.recruits {
            Recruits::Creatures(ids) => add.word(Some(self.names(ids))),
            Recruits::Library { id, count } => {
                add.word(Some(spell_name(id.as_str()))).option("count", Some(count)).switch("new", true)
            }
            Recruits::Radius { feet, around } => {
                add.option("radius", Some(feet)).option("around", around.map(|id| self.name(id)))
            }
            Recruits::Group(group) => add.option("group", Some(spell_name(group.as_str()))),
            Recruits::Everyone => add.switch("all", true),
        };
        line.switch("hidden", enlist.secrecy == Some(Secrecy::Hidden))
            .switch("unseen", enlist.secrecy == Some(Secrecy::Unseen))
            .switch("together", enlist.together)
            .switch("rolled-hp", enlist.rolled_hp)
            .word((enlist.secrecy == Some(Secrecy::Visible)).then_some("hidden=false"))
            .pairs(&enlist.fields)
    }

    fn damage(&self, damage: &Damage) -> Text {
        let typing = match damage.typing {
            Typing::Weapon => None,
            Typing::Untyped => Some("none"),
            Typing::Of(name) => Some(name.as_str()),
        };
        let line = text("damage").word(Some(self.names(&damage.targets))).input(&damage.input).option("type", typing);
        let parts = damage
            .plus
            .iter()
            .map(|part| format!("{}:{}", part.amount, part.damage_type.map_or("none", |name| name.as_str())));
        parts
            .fold(line, |line, part| line.option("plus", Some(part)))
            .option("by", self.source(damage.by))
            .switch("crit", damage.critical)
            .switch("magical", damage.magical)
            .word(damage.material.map(|material| format!("--{material}")))
            .option("multiplier", damage.multiplier)
            .option("crit-chance", damage.crit_chance)
            .option("crit-multiplier", damage.crit_multiplier)
            .option("save", damage.save.map(|(ability, dc)| format!("{ability}:{dc}")))
            .switch("half", damage.half && damage.save.is_some())
            .option("passed", self.passed(damage.passed.as_deref().filter(|_| damage.save.is_some())))
    }

    fn action(&self, action: &Use) -> Text {
        text(if action.legendary { "legendary" } else { "use" })
            .word(Some(self.name(action.user)))
            .word(Some(spell_name(action.action.as_str())))
            .word(Some(self.names(&action.targets)))
            .option("at", action.at.map(spot))
            .option("slot", action.slot)
            .option("total", action.total)
            .switch("adv", action.adv)
            .switch("dis", action.dis)
            .option("passed", self.passed(action.passed.as_deref()))
            .switch("any-range", action.any_range)
            .option("as", action.form)
            .option("hold", action.hold)
            .switch("force", action.force)
    }

    fn react(&self, react: &React) -> Text {
        text("react")
            .word(Some(self.name(react.who)))
            .word(react.action.map(|action| spell_name(action.as_str())))
            .word(Some(self.names(&react.targets)))
            .option("at", react.at.map(spot))
            .option("slot", react.slot)
            .option("with", react.with.map(|weapon| quote(weapon.as_str())))
            .switch("force", react.force)
    }

    fn attack(&self, attack: &Attack) -> Text {
        let damage = match &attack.damage {
            RealDamage::Nothing => None,
            RealDamage::Asked => Some("ask".into()),
            RealDamage::Thrown => Some("roll".into()),
            RealDamage::Totals(given) => Some(totals(given)),
        };
        let line = text("attack")
            .word(Some(self.name(attack.target)))
            .word(attack.weapon.map(|weapon| quote(weapon.as_str())))
            .option("by", self.source(attack.by))
            .switch("adv", attack.adv)
            .switch("dis", attack.dis)
            .option("slot", attack.slot)
            .option("damage", damage)
            .switch("crit", attack.critical)
            .switch("any-range", attack.any_range)
            .switch("force", attack.force);
        match attack.input {
            AttackInput::Rolled => line,
            AttackInput::Face(face) => line.option("roll", Some(face)),
            AttackInput::Total(total) => line.option("total", Some(total)),
            AttackInput::ShowMods => line.switch("showmods", true),
        }
    }

    fn condition(&self, condition: &Condition) -> Text {
        let edge = |edge| if edge == TurnEdge::Start { "start" } else { "end" };
        text(if condition.tag { "tag" } else { "condition" })
            .word(Some(self.names(&condition.targets)))
            .word(Some(quote(&condition.name)))
            .option("rounds", condition.rounds)
            .option("until", condition.until.map(|(at, id)| format!("{}:{}", edge(at), self.name(id))))
            .option("save-ends", condition.save_ends.map(|(ability, dc)| format!("{ability}:{dc}")))
            .option("concentration", condition.concentration.map(|id| self.name(id)))
    }
}
