from django.db import migrations, models

from customers.vault import contact_indexes


def index_contacts(apps, schema_editor):
    entries = apps.get_model("vault", "VaultEntry").objects.using(schema_editor.connection.alias)
    for entry in entries.filter(kind__in=["PHONE", "EMAIL"]).iterator():
        entries.filter(pk=entry.pk).update(**contact_indexes.of(entry.kind, entry.value))


class Migration(migrations.Migration):

    dependencies = [
        ('vault', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='vaultentry',
            name='contact_index',
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name='vaultentry',
            name='ending_index',
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name='vaultentry',
            name='from_shop',
            field=models.BooleanField(default=False, verbose_name="the shop's own"),
        ),
        migrations.RunPython(index_contacts, migrations.RunPython.noop),
    ]
