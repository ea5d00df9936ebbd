//! A run of `anygame train`: a course whose network is tested now and then, and saved whenever it beats the last.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::Game;

use crate::control::SearchControl;
use crate::course::{Course, TrainingError};
use crate::learning::arena::Score;
use crate::limits::Limits;
use crate::math::ln;
use crate::model::file::{Checkpoint, Description, Model};
use crate::model::store::{ModelStore, StoreError};
use crate::network::evaluator::Network;

const EXAMPLE_MEMORY: usize = 512 << 20;
/// For the random matches that show what kind of game it is. One that needs longer is too slow to learn.
const MAX_PREPARATION: Duration = Duration::from_secs(60);
/// Between tests goes this share of the time trained so far, within bounds. A kill loses no more than that.
const INTERVAL_SHARE: f64 = 0.3;
const MIN_INTERVAL: Duration = Duration::from_secs(3);
const MAX_INTERVAL: Duration = Duration::from_secs(60);
/// Of the interval before it.
const TEST_SHARE: f64 = 0.06;
/// Approaches are tried again when the time trained has grown by this factor, and at the end. The trial takes a share
/// of that time.
const TRIAL_GROWTH: f64 = 4.0;
const TRIAL_SHARE: f64 = 0.04;
const MAX_TRIAL: Duration = Duration::from_secs(20);
/// A run that is stopped takes this long to test what it has learnt since the last test.
const PARTING_TEST: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct TrainingSettings {
    pub threads: usize,
    pub seed: u64,
    /// Whether to begin with nothing, even if the game has a model.
    pub is_fresh: bool,
}

pub struct Training<'a> {
    course: Course,
    store: &'a ModelStore,
    /// Held while it runs.
    _lock: std::fs::File,
    /// The model that it began from or last saved.
    pub model: Option<Arc<Model>>,
    /// That model's, or else the untrained one.
    kept: Arc<Network>,
    /// The user's own, which a fresh run replaces. It can still be had by its name.
    pub displaced: Option<Arc<Model>>,
}

impl<'a> Training<'a> {
    pub fn new(
        game: &Game,
        store: &'a ModelStore,
        settings: TrainingSettings,
    ) -> Result<Self, TrainingError> {
        let lock = store.lock(game.rules())?;
        let model = if settings.is_fresh { None } else { store.find(game.rules())? };
        let limits = Limits::until(Instant::now() + MAX_PREPARATION, None);
        let course =
            Course::new(game, model.as_deref(), settings.threads, EXAMPLE_MEMORY, settings.seed, limits)?;
        // A damaged one is of no use to anybody.
        let displaced = store.own(game.rules()).ok().flatten().filter(|_| settings.is_fresh);
        displaced.iter().try_for_each(|model| store.keep_by_name(model))?;
        Ok(Self { kept: Arc::clone(course.network()), course, store, _lock: lock, model, displaced })
    }

    pub fn feature_count(&self) -> usize {
        self.kept.features.value_rows().start
    }

    /// With the identity.
    pub fn symmetry_count(&self) -> usize {
        self.course.symmetries().len() + 1
    }

    /// How many of those have only passed tests.
    pub fn unproved_symmetry_count(&self) -> usize {
        self.course.symmetries().iter().filter(|symmetry| !symmetry.is_proved).count()
    }

    /// Those of earlier runs too.
    pub fn checkpoints(&self) -> &[Checkpoint] {
        &self.course.description.checkpoints
    }

    /// Trains until `stop_at`, or until the control says to stop.
    pub fn run(
        &mut self,
        stop_at: Instant,
        control: &dyn SearchControl,
        mut report: impl FnMut(&Checkpoint),
    ) -> Result<(), TrainingError> {
        let began = Instant::now();
        let earlier = self.checkpoints().last().map_or(0.0, |last| last.seconds);
        let earlier = Duration::try_from_secs_f64(earlier.min(u32::MAX.into())).unwrap_or_default();
        let trained = || earlier + began.elapsed();
        let for_time = |time: Duration| Limits::until(stop_at.min(Instant::now() + time), Some(control));
        let last_trial = (stop_at - began).mul_f64(TRIAL_SHARE).min(MAX_TRIAL);
        let mut next_trial = trained().max(MIN_INTERVAL).mul_f64(TRIAL_GROWTH);
        loop {
            // 1. Train. The last interval takes in a remainder that would be too short to matter.
            let left =
                (stop_at - last_trial).saturating_duration_since(Instant::now()).div_f64(1.0 + TEST_SHARE);
            let usual = trained().mul_f64(INTERVAL_SHARE).clamp(MIN_INTERVAL, MAX_INTERVAL);
            let is_last = left < usual.mul_f64(1.5);
            let interval = if is_last { left } else { usual };
            self.course.train(for_time(interval))?;

            // 2. Test.
            let is_stopped = !control.checkpoint();
            let parting = Limits::until(Instant::now() + PARTING_TEST, None);
            let limits = if is_stopped { parting } else { for_time(interval.mul_f64(TEST_SHARE)) };
            let score = self.course.test(&self.kept, limits)?;
            let checkpoint = self.judge(score, trained());
            self.course.description.checkpoints.push(checkpoint);
            if checkpoint.kept {
                self.kept = Arc::clone(self.course.network());
                self.course.description.experience = self.course.experience();
                self.save(self.course.description.clone())?;
            } else if score.share() + score.margin() < 0.5 {
                self.course.give_up_deep_search(&self.kept);
            }
            report(&checkpoint);

            // 3. See which approach suits the network that is kept.
            if !is_stopped && (is_last || trained() >= next_trial) {
                self.try_approaches(for_time(trained().mul_f64(TRIAL_SHARE).min(MAX_TRIAL)))?;
                next_trial = trained().mul_f64(TRIAL_GROWTH);
            }
            if is_last || !control.checkpoint() {
                return Ok(());
            }
        }
    }

    /// The first network that has learnt anything is kept, since there is no model for it to beat.
    fn judge(&self, score: Score, trained: Duration) -> Checkpoint {
        let experience = self.course.experience();
        let is_kept = score.share() > 0.5 || (self.model.is_none() && experience.steps > 0);
        // Half a point is added to each side, so that winning every match is not an endless gain.
        let [won, lost] =
            [score.share(), 1.0 - score.share()].map(|share| share * score.matches as f64 + 0.5);
        let last_kept = self.checkpoints().iter().rfind(|checkpoint| checkpoint.kept);
        Checkpoint {
            seconds: trained.as_secs_f64(),
            positions: experience.positions,
            matches: score.matches as u64,
            share: score.share(),
            margin: score.margin(),
            rating: last_kept.map_or(0.0, |last| last.rating)
                + 400.0 * ln(won / lost) / std::f64::consts::LN_10,
            kept: is_kept,
        }
    }

    fn try_approaches(&mut self, limits: Limits<'_>) -> Result<(), TrainingError> {
        let Some(saved) = self.model.as_ref().map(|model| model.description().clone()) else { return Ok(()) };
        self.course.choose_approach(&self.kept, limits)?;
        let approach = self.course.description.approach;
        // A trial that was broken off says nothing.
        if approach != saved.approach && limits.control.is_none_or(SearchControl::checkpoint) {
            self.save(Description { approach, ..saved })?;
        }
        Ok(())
    }

    fn save(&mut self, description: Description) -> Result<(), StoreError> {
        let model = Model::new(&self.kept, description);
        self.store.save(&model)?;
        self.model = Some(Arc::new(model));
        Ok(())
    }
}
