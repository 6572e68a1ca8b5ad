"""Variant sets, which --variant chooses from by "set=variant", or by several of those with commas between."""

from typing import Any

from pxr import Usd


def variant_sets(stage: Any) -> list[tuple[str, Any]]:
    return [(name, prim.GetVariantSet(name)) for prim in stage.TraverseAll() if prim.HasVariantSets()
            for name in prim.GetVariantSets().GetNames()]


def offered(stage: Any) -> list[str]:
    return list(dict.fromkeys(f"{name}={variant}" for name, choices in variant_sets(stage)
                              for variant in choices.GetVariantNames()))


def select(stage: Any, word: str) -> bool:
    """On every prim that offers it. A variant's own name will do. False if no prim offers one of them."""
    for choice in word.split(","):
        wanted, _, variant = (part.strip() for part in choice.rpartition("="))
        # Deepest first, since a selection may take away the prims below it.
        found = [choices for name, choices in reversed(variant_sets(stage))
                 if wanted in ("", name) and choices.HasAuthoredVariant(variant)]
        if not found:
            return False
        with Usd.EditContext(stage, stage.GetSessionLayer()):
            for choices in found:
                choices.SetVariantSelection(variant)
    return True


def choose(stage: Any, words: list[str]) -> list[str]:
    """Selects the first of --variant's words, and gives the names by which the scene is to know variants.

    Those are all that the stage offers as it was saved, and then the words that are other spellings. Sheaf
    refuses a word that is not among them, and reads the file anew for each further one.
    """
    names = offered(stage)
    for word in reversed(words):
        stage.GetSessionLayer().Clear()
        if word not in names and word.isdecimal() and int(word) < len(names):
            select(stage, names[int(word)])
        elif select(stage, word) and word not in names:
            names.append(word)
    return names


def unselected(stage: Any) -> list[str]:
    return sorted({name for name, choices in variant_sets(stage) if not choices.GetVariantSelection()})
