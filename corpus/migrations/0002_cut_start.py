from typing import Any

from django.db import migrations, models


def find_starts(apps: Any, schema_editor: Any) -> None:
    """A sentence kept its interval of the long recording's tier, moved by its start. Twins stay unplaced."""
    recordings = apps.get_model("corpus", "Recording").objects.using(schema_editor.connection.alias)
    for pk in list(recordings.exclude(cut_from=None).values_list("cut_from", flat=True).distinct()):
        whole = recordings.only("tiers").get(pk=pk)
        for sentence in list(recordings.filter(cut_from=whole).only("tiers", "tier_roles", "rate_hz")):
            if "sentences" not in sentence.tier_roles:
                continue
            own = sentence.tiers[sentence.tier_roles["sentences"]]
            starts_s = [
                item[0] - start_s
                for start_s, end_s, label in own["items"][:1]
                for tier in whole.tiers
                if (tier["name"], tier["type"]) == (own["name"], "interval")
                for item in tier["items"]
                if item[2] == label and abs(item[1] - item[0] - (end_s - start_s)) < 1 / sentence.rate_hz
            ]
            if len(starts_s) == 1:
                start_s = round(starts_s[0] * sentence.rate_hz) / sentence.rate_hz
                recordings.filter(pk=sentence.pk).update(cut_start_s=start_s)


class Migration(migrations.Migration):
    dependencies = (("corpus", "0001_initial"),)

    operations = (
        migrations.AddField(
            model_name="recording",
            name="cut_start_s",
            field=models.FloatField(
                help_text="Where it starts in the present audio of `cut_from`.", null=True
            ),
        ),
        migrations.RunPython(find_starts, migrations.RunPython.noop),
    )
