import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

/** Seeded values and filters. Each type's values are numbered, on both sides of zero and of 1970. */
final class Seeds {
  static final int SPREAD = 24;
  private static final String[] STEMS = {"", "a", "ab", "abc", "b\"\\", "冰", "冰山é"};
  private static final Operation[] ORDERS = {Operation.LT, Operation.LT_EQ, Operation.GT, Operation.GT_EQ};

  final Random random;

  /** Java's planner takes a transform of such a column for the column itself, and so loses files. */
  final Set<Integer> identitySources = new HashSet<>();

  Seeds(long seed) {
    random = new Random(seed);
  }

  <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }

  int step() {
    return random.nextInt(2 * SPREAD + 1) - SPREAD;
  }

  /** In Iceberg's internal form. */
  static Object value(Type type, int step) {
    long micros = (long) step * step * step * 3_600_000_000L - Math.floorMod(step, 2);
    return switch (type.typeId()) {
      case BOOLEAN -> step > 0;
      case INTEGER -> step;
      case LONG -> (long) step;
      case FLOAT -> step / 4f;
      case DOUBLE -> step / 4d;
      case DECIMAL -> BigDecimal.valueOf(step * 35L, ((Types.DecimalType) type).scale());
      case DATE -> step * 19;
      case TIME -> (step + 2L * SPREAD) * 700_000_001L;
      case TIMESTAMP -> micros;
      case TIMESTAMP_NANO -> micros * 1000 - Math.floorMod(step, 3);
      case STRING -> STEMS[Math.floorMod(step / 4, STEMS.length)] + "xyz".substring(Math.floorMod(step, 4));
      case UUID -> new UUID(step * 0x0123456789abcdefL, -step);
      case FIXED, BINARY -> ByteBuffer.wrap(new byte[] {(byte) (step / 4), (byte) step, 7});
      default -> throw new IllegalArgumentException(type.toString());
    };
  }

  Expression filter(Schema schema, int depth, boolean shout) {
    if (depth == 0 || oneIn(3)) return predicate(schema, shout);
    Expression left = filter(schema, depth - 1, shout);
    return switch (random.nextInt(5)) {
      case 0 -> Expressions.not(left);
      case 1, 2 -> Expressions.and(left, filter(schema, depth - 1, shout));
      default -> Expressions.or(left, filter(schema, depth - 1, shout));
    };
  }

  static List<Types.NestedField> primitives(Schema schema) {
    List<Types.NestedField> fields = new ArrayList<>(TypeUtil.indexById(schema.asStruct()).values());
    fields.removeIf(field -> !field.type().isPrimitiveType());
    fields.sort((a, b) -> a.fieldId() - b.fieldId());
    return fields;
  }

  private Object literal(Type type) {
    Object value = value(type, step());
    if (type.typeId() == Type.TypeID.TIMESTAMP_NANO) return DateTimeUtil.nanosToIsoTimestamp((Long) value);
    if (type.typeId() == Type.TypeID.DATE && oneIn(2)) return DateTimeUtil.daysToIsoDate((Integer) value);
    return value;
  }

  private Expression predicate(Schema schema, boolean shout) {
    Types.NestedField field = pick(primitives(schema));
    Type type = field.type();
    String name = shout ? schema.findColumnName(field.fieldId()).toUpperCase() : schema.findColumnName(field.fieldId());
    boolean floating = type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
    int choice = random.nextInt(10);
    if (choice == 0) return oneIn(2) ? Expressions.isNull(name) : Expressions.notNull(name);
    if (choice == 1 && floating) return oneIn(2) ? Expressions.isNaN(name) : Expressions.notNaN(name);
    if (choice <= 3 && type.typeId() == Type.TypeID.STRING) {
      String prefix = (String) literal(type);
      return oneIn(2) ? Expressions.startsWith(name, prefix) : Expressions.notStartsWith(name, prefix);
    }
    boolean transformable = !identitySources.contains(field.fieldId());
    if (choice <= 2 && transformable && type.typeId() == Type.TypeID.TIMESTAMP) {
      UnboundTerm<Integer> month = Expressions.month(name);
      return Expressions.predicate(pick(List.of(ORDERS)), month, List.of(step()));
    }
    if (choice == 1 && transformable && field.name().equals("id")) {
      return Expressions.equal(Expressions.transform(name, Transforms.bucket(4)), random.nextInt(4));
    }
    if (choice == 4) {
      List<Object> values = List.of(literal(type), literal(type), literal(type));
      return oneIn(2) ? Expressions.in(name, values) : Expressions.notIn(name, values);
    }
    // Java orders UUIDs as signed numbers, against the spec.
    if (choice <= 6 || type.typeId() == Type.TypeID.UUID) {
      return Expressions.predicate(oneIn(3) ? Operation.NOT_EQ : Operation.EQ, name, literal(type));
    }
    return Expressions.predicate(pick(List.of(ORDERS)), name, literal(type));
  }
}
