import django.db.models.deletion
from django.db import migrations, models

import customers.vault.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [("customers", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="KeyCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("proof", customers.vault.fields.EncryptedTextField()),
            ],
        ),
        migrations.CreateModel(
            name="VaultEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=16, verbose_name="kind")),
                ("code", models.CharField(max_length=16, verbose_name="reference")),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("value", customers.vault.fields.EncryptedTextField(verbose_name="value")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created at")),
                ("last_used_at", models.DateTimeField(auto_now=True, verbose_name="last used at")),
                ("customer", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="vault_entries", to="customers.customer")),
            ],
            options={
                "verbose_name": "contact or identity detail",
                "verbose_name_plural": "contact and identity details",
                "constraints": [
                    models.UniqueConstraint(fields=("customer", "kind", "code"), name="vault_one_value_a_reference"),
                ],
            },
        ),
    ]
