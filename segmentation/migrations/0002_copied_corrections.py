from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("segmentation", "0001_initial"),)

    operations = (
        migrations.AddField(
            model_name="correction",
            name="copy_of",
            field=models.OneToOneField(
                help_text="The same edit, on a sentence that was cut from this recording.",
                null=True,
                on_delete=models.SET_NULL,
                related_name="copy",
                to="segmentation.correction",
            ),
        ),
    )
