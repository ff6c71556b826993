"""What must hold in the journal of any release.

The auditor reads stored facts as plain JSON and knows the rules of the game, but nothing of the
table's procedure. So no change to the procedure can make a sound journal fail here. It passes over
any record that it has not heard of.
"""

from controller.audit.auditor.claims import Breach
from controller.audit.auditor.records import Auditor

__all__ = ["Auditor", "Breach"]
