"""The models and settings that the Data screen offers, all taken from the catalog."""

from dataclasses import dataclass, replace

from pydantic.fields import FieldInfo

from survtui.editing.field_text import default_text, kind_of, text_of, value_of
from survtui.errors import InputError
from survtui.study.catalog import MODELS, file_models, own_settings
from survtui.study.settings import choices_of, is_only_choices, problem_with
from survtui.tui.data_choices import SPARSE_MODEL, DataChoices
from survtui.tui.dialogs import Pick, Prompt

_DEFAULT = "(default)"


def model_choices() -> dict[str, str]:
    """Each model's name and help. One that gives everyone the same curve is left to the Curve view."""
    return {name: MODELS[name].help for name in file_models() if MODELS[name].uses_covariates}


@dataclass(frozen=True)
class ModelSetting:
    """One row of the Columns view, made from a setting's declaration."""

    model: str
    name: str
    info: FieldInfo

    def is_shared_with(self, model: str) -> bool:
        """Models that declare a setting with the same name and help share one value of it."""
        other = MODELS[model].settings.model_fields.get(self.name)
        return other is not None and other.description == self.info.description

    def _given_text(self, choices: DataChoices) -> str:
        return text_of(choices.settings_of(self.model).get(self.name), kind_of(self.info))

    def shown(self, choices: DataChoices) -> str:
        """The value that was given, or else the default."""
        return self._given_text(choices) or default_text(self.info)

    def dialog(self, choices: DataChoices) -> Pick | Prompt:
        """Its answer is a text for `applied`."""
        question = f"{self.name}: {self.info.description}"
        words = choices_of(self.info)
        if is_only_choices(self.info):
            if self.info.default is None:
                words.insert(0, _DEFAULT)
            return Pick(question, dict.fromkeys(words, ""), self.shown(choices).lower())
        question += "\nLeave it empty for the default."
        if kind_of(self.info) in ("words", "values"):
            question += " Put commas between values."
        return Prompt(question, self._given_text(choices), self._checked)

    def _checked(self, typed: str) -> str:
        value = value_of(typed, kind_of(self.info))
        if value is not None and (problem := problem_with(self.info, value)):
            raise InputError(problem)
        return typed

    def applied(self, choices: DataChoices, answer: str) -> DataChoices:
        """The choices with this setting changed, in every model that shares it."""
        settings = dict(choices.settings)
        for model in filter(self.is_shared_with, model_choices()):
            values = dict(choices.settings_of(model))
            if answer in ("", _DEFAULT):
                values.pop(self.name, None)
            else:
                values[self.name] = value_of(answer, kind_of(self.info))
            settings[model] = values
        return replace(choices, settings=settings)


def _own_settings(model: str) -> list[ModelSetting]:
    return [ModelSetting(model, name, info) for name, info in own_settings(model).items()]


def listed_settings(model: str) -> list[ModelSetting]:
    """The settings of the chosen model, and then those that only the Sparse view uses."""
    of_sparse_view = [setting for setting in _own_settings(SPARSE_MODEL) if not setting.is_shared_with(model)]
    return _own_settings(model) + of_sparse_view
