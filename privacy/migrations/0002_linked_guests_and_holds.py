import customers.vault.fields
from customers.vault import crypto
import django.core.serializers.json
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def encrypt_notes(apps, schema_editor):
    """Notes were masked. They get their values back, and are encrypted while the fields are still plain text."""
    requests, entries, events = (
        apps.get_model(label).objects.using(schema_editor.connection.alias)
        for label in ("privacy.DataRequest", "vault.VaultEntry", "customers.AuditEvent")
    )
    for request in requests.all():
        for name in ("note", "refusal_reason"):
            if text := getattr(request, name):
                for entry in entries.filter(customer=request.customer_id):
                    text = text.replace(f"[{entry.kind}:{entry.code}]", entry.value)
                setattr(request, name, crypto.encrypt(text))
        had_a_customer = events.filter(target=f"privacy.datarequest:{request.pk}", customer_number__isnull=False)
        request.customer_erased = not request.customer_id and (bool(request.erasure_id) or had_a_customer.exists())
        request.save()


def decrypt_notes(apps, schema_editor):
    for request in apps.get_model("privacy", "DataRequest").objects.using(schema_editor.connection.alias):
        for name in ("note", "refusal_reason"):
            setattr(request, name, getattr(request, name) and crypto.decrypt(getattr(request, name)))
        request.save()


class Migration(migrations.Migration):

    dependencies = [
        ("vault", "0002_index_contacts"),
        ('customers', '0003_recovery_codes'),
        ('privacy', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='datarequest',
            name='customer_erased',
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name='erasure',
            name='guest_numbers',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='erasure',
            name='left_out',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='exportlink',
            name='guest_numbers',
            field=models.JSONField(default=list),
        ),
        migrations.RunPython(encrypt_notes, decrypt_notes),
        migrations.AlterField(
            model_name='datarequest',
            name='note',
            field=customers.vault.fields.EncryptedTextField(blank=True, max_length=4000, verbose_name='note'),
        ),
        migrations.AlterField(
            model_name='datarequest',
            name='outcome',
            field=models.CharField(choices=[('open', 'Open'), ('fulfilled', 'Fulfilled'), ('refused', 'Refused'), ('withdrawn', 'Withdrawn'), ('erased', 'Closed by the erasure')], db_index=True, default='open', max_length=12, verbose_name='outcome'),
        ),
        migrations.AlterField(
            model_name='datarequest',
            name='refusal_reason',
            field=customers.vault.fields.EncryptedTextField(blank=True, max_length=4000, verbose_name='reason for refusing'),
        ),
        migrations.CreateModel(
            name='HeldRecord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('table', models.CharField(max_length=100)),
                ('record', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='created')),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.DO_NOTHING, related_name='held_records', to='customers.customer')),
            ],
            options={
                'verbose_name': 'deleted record kept under the legal hold',
                'verbose_name_plural': 'deleted records kept under the legal hold',
                'default_permissions': (),
            },
        ),
    ]
